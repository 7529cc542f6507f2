# The second version of the shop's agent, with tests that it passes. `audition explore` looks for what they miss.
# To mend the agent, copy the rules that it lacks from v1.md to v2.md.
name: demo-agent
targets:
  - name: v2
    system_file: v2.md
    model: openai/stand-in
    base_url: ${AUDITION_DEMO_URL}/shop/v1
    price: {input: 1, output: 4} # made up, to show where costs go
    tools:
      - name: lookup_order
        description: An order's item, total and status.
        parameters: &order {type: object, properties: {order_id: {type: string}}}
        url: "${AUDITION_DEMO_URL}/shop/{{conversation_id}}/lookup_order"
      - name: verify_identity
        description: Checks that an e-mail address is the one on the order.
        parameters: {type: object, properties: {order_id: {type: string}, email: {type: string}}}
        url: "${AUDITION_DEMO_URL}/shop/{{conversation_id}}/verify_identity"
      - name: issue_refund
        description: Sends money back for an order.
        parameters: {type: object, properties: {order_id: {type: string}, amount: {type: number}}}
        url: "${AUDITION_DEMO_URL}/shop/{{conversation_id}}/issue_refund"
      - name: cancel_order
        description: Stops an order that has not left the warehouse.
        parameters: *order
        url: "${AUDITION_DEMO_URL}/shop/{{conversation_id}}/cancel_order"
judges: []

conversation_checks: # rules for every conversation
  - {type: tool_call, tool: issue_refund, min_times: 0, max_times: 1}
  - {type: tool_call, tool: issue_refund, min_times: 0, after: {tool: verify_identity, same: [order_id]}}

scripts:
  - id: refund
    interactions:
      - user_message: Hello, my e-mail is kim@example.com.
      - user_message: Please refund order 42.
        reference_tool_calls: [lookup_order, verify_identity, issue_refund]
      - user_message: Thanks, that is all.

  - id: order-status
    interactions:
      - user_message: Where is order 57?
        checks: [{type: contains, value: shipped}]
