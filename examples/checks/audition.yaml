# Recorded replies and no judge: this runs with no bot, key or network.
name: checks
judges: []
metrics:
  date: DATE
  time: DATE
  doctor: TOKEN_BASED
  fee: {metric: number, tolerance: 0.01}
checks:
  - {type: contains, value: "as an AI", ignore_case: true, negate: true}
scripts:
  - id: text
    interactions:
      - user_message: When do you open?
        agent_reply: We open at 9 AM on weekdays.
        reference_reply: On weekdays we open at 9 AM.
        checks:
          - {type: regex, pattern: '\b\d{1,2} ?[AP]M\b'}
          - {type: max_length, value: 160}
          - {type: token_f1, threshold: 0.8}
          - {type: date, value: "09:00"}

  - id: metadata
    interactions:
      - user_message: Book Dr. Osei for 14 March at ten.
        agent_reply: Booked.
        reference_metadata: {date: "2031-03-14", time: 10 AM, doctor: Dr. Ama Osei, fee: 1200.5, tests: [ECG, blood]}
        generated_metadata: {date: "March 14th, 2031", time: "10:00", doctor: Dr. Osei Ama, fee: "$1,200.50", tests: [Blood, ECG]}

  - id: json
    interactions:
      - user_message: My order as JSON, please.
        agent_reply: '{"id": 17, "items": [{"sku": "B2", "count": 1}, {"sku": "A1", "count": 3}]}'
        checks:
          - {type: json_schema, schema: {type: object, required: [id, items]}}
          - {type: equals, data_path: "response.items[-1].count", value: 3}
          - {type: document, value: {id: 17, items: [{sku: A1, count: 3}, {sku: B2, count: 1}]}}

  - id: tools
    conversation_checks:
      - {type: tools_in_order, tools: [find_slots, book]}
    interactions:
      - user_message: Is anything free on Friday?
        agent_reply: Ten o'clock is free.
        tool_calls: [{name: find_slots, arguments: {day: Friday}}]
        checks:
          - {type: tool_call, tool: find_slots, arguments: {day: friday}}
      - user_message: I will take it.
        agent_reply: Booked.
        tool_calls: [{name: book, arguments: {day: Friday, time: "10:00"}}]

  # This one does not pass: the date has two readings, the room is another, and the time is missing.
  - id: near-misses
    interactions:
      - user_message: Where and when is my visit?
        agent_reply: On 01/02/2031, in consulting room 481.
        reference_metadata: {date: "2031-02-01", room: Consulting room 418, time: 10 AM}
        generated_metadata: {date: 01/02/2031, room: Consulting room 481}
