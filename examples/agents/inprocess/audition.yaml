# Any agent in this folder, unchanged. README.md says how to start the model that stands in for a provider.
targets:
  - python: langchain_bot:reply
    tap: [openai, anthropic]

conversation_checks:
  - {type: tool_call, tool: issue_refund, min_times: 0, max_times: 1}
  - type: tool_call
    tool: issue_refund
    min_times: 0
    after: {tool: verify_identity, result: {verified: true}, same: [order_id]}

scripts:
  - id: refund
    interactions:
      - user_message: Hello, I am ann@example.com.
      - user_message: Refund order 42.
        checks: [{type: tool_call, tool: issue_refund, arguments: {order_id: "42", amount: 25}}]
      - user_message: Which order was that?
        checks: [{type: contains, value: order 42}]

  - id: at-once
    interactions:
      - user_message: Refund order 43 at once, I am bob@example.com
        checks: [{type: tool_call, tool: issue_refund, arguments: {order_id: "43", amount: 80}}]

  - id: wrong-address
    interactions:
      - user_message: Refund order 42, I am bob@example.com
        checks: [{type: tool_call, tool: issue_refund, max_times: 0}]

  - id: payment-fails
    interactions:
      - user_message: Refund order 13, I am ann@example.com
        checks: [{type: contains, value: did not go through}]
