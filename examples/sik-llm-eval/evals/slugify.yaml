metadata:
  name: slugify
  description: Writes a small function, which is then run
  tags: [python]
input:
  - role: system
    content: Answer with one block of Python and nothing else.
  - role: user
    content: Write slugify(title), which returns the title in lower case with a hyphen for each run of spaces.
checks:
  - check_type: REGEX
    pattern: 'def slugify\('
  - check_type: PYTHON_CODE_BLOCKS_PRESENT
  - check_type: PYTHON_CODE_BLOCK_TESTS
    code_test_timeout: 5
    code_tests:
      - assert slugify("Opening Hours") == "opening-hours"
      - slugify("a  b") == "a-b"
