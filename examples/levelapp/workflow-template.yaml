# The same bot through LevelApp's older endpoint, with payload templates.
process:
  project_name: clinic-levelapp-template
  workflow_type: SIMULATOR
evaluation:
  evaluators: [JUDGE, REFERENCE]
  providers: [offline]
reference_data:
  path: scripts.json
endpoint:
  base_url: http://127.0.0.1:8000
  url_path: v1/chat
  default_request_payload_template:
    text: "${user_message}"
    session: "${conversation_id}"
  default_response_payload_template:
    agent_reply: "${reply.text}"
    generated_metadata: "${reply.slots}"
    guardrail_flag: "${reply.blocked}"
