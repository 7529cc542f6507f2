# A LevelApp workflow with a request schema. Start the bot with: audition demo --serve
process:
  project_name: clinic-levelapp
  workflow_type: SIMULATOR
  evaluation_params: {attempts: 2, batch_size: 4}
evaluation:
  evaluators: [JUDGE, REFERENCE]
  providers: [offline]          # or openai, anthropic, mistral, ionos
  metrics_map: {doctor: EXACT, date: LEVENSHTEIN, time: TOKEN_BASED}
reference_data:
  path: scripts.json
endpoint:
  name: clinic
  base_url: http://127.0.0.1:8000
  path: /v1/chat
  method: POST
  request_schema:
    - {field_path: text, value: user_message, value_type: dynamic}
    - {field_path: session, value: conversation_id, value_type: dynamic}
  response_mapping:
    - {field_path: reply.text, extract_as: agent_reply}
    - {field_path: reply.slots, extract_as: generated_metadata}
    - {field_path: reply.blocked, extract_as: guardrail_flag}
