# Needs --allow-code, python3 and bubblewrap.
name: python
judges: []
scripts:
  - id: slugify
    interactions:
      - user_message: Write a Python function slugify(title).
        agent_reply: |
          This keeps letters and digits:

          ```python
          import re

          def slugify(title: str) -> str:
              return "-".join(re.findall(r"[a-z0-9]+", title.lower()))
          ```
        checks:
          - type: python_code_blocks_present
          - type: lambda
            lambda: "lambda reply: len(reply.split()) < 100"
          - type: python_code_block_tests
            code_tests:
              - assert slugify("Hello, World!") == "hello-world"
              - slugify("") == ""
              - |
                def has_type_hints(code_blocks):
                    return "-> str" in code_blocks[0]
