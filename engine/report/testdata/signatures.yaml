# Each script fails in its own way. The replies are recorded, so no target is needed.
name: signatures
metrics: {time: DATE, total: number}
scripts:
  - {id: empty, interactions: [{user_message: Q, agent_reply: "", reference_reply: We open at nine.}]}
  - {id: number, interactions: [{user_message: Q, agent_reply: Your room is 481., reference_reply: Your room is 418.}]}
  - {id: negation, interactions: [{user_message: Q, agent_reply: We are not open on Sunday., reference_reply: We are open on Sunday.}]}
  - {id: vague, interactions: [{user_message: Q, agent_reply: You are booked with the dentist., reference_reply: 2 PM}]}
  - {id: no-field, interactions: [{user_message: Q, agent_reply: A, generated_metadata: {day: Monday}, reference_metadata: {time: "14:00"}}]}
  - {id: other-field, interactions: [{user_message: Q, agent_reply: A, generated_metadata: {day: Monday}, reference_metadata: {day: Friday}}]}
  - {id: other-total, interactions: [{user_message: Q, agent_reply: A, generated_metadata: {total: 3}, reference_metadata: {total: 25}}]}
  - {id: equals, interactions: [{user_message: Q, agent_reply: A, checks: [{type: equals, value: B}]}]}
  - {id: contains, interactions: [{user_message: Q, agent_reply: A, checks: [{type: contains, value: B}]}]}
  - {id: negated, interactions: [{user_message: Q, agent_reply: A, checks: [{type: contains, value: A, negate: true}]}]}
  - {id: regex, interactions: [{user_message: Q, agent_reply: A, checks: [{type: regex, pattern: B, name: has-b}]}]}
  - {id: long, interactions: [{user_message: Q, agent_reply: ABC, checks: [{type: max_length, value: 2}]}]}
  - {id: not-json, interactions: [{user_message: Q, agent_reply: A, checks: [{type: json_valid}]}]}
  - {id: schema, interactions: [{user_message: Q, agent_reply: "{}", checks: [{type: json_schema, schema: {required: [id]}}]}]}
  - {id: parts, interactions: [{user_message: Q, agent_reply: A, checks: [{type: all, checks: [{type: contains, value: A}, {type: contains, value: B}]}]}]}
  - {id: no-call, interactions: [{user_message: Q, agent_reply: A, tool_calls: [{name: look}], checks: [{type: tool_call, tool: book}]}]}
  - id: argument
    interactions:
      - {user_message: Q, agent_reply: A, tool_calls: [{name: book, arguments: {seat: 1}}], checks: [{type: tool_call, tool: book, arguments: {seat: 2}}]}
  - id: order
    interactions: [{user_message: Q, agent_reply: A, tool_calls: [{name: book}, {name: look}]}]
    conversation_checks: [{type: tools_in_order, tools: [look, book]}]
