# LevelApp's ASSESSOR: every RAG check, with no reference replies.
process:
  project_name: handbook-assessor
  workflow_type: ASSESSOR
evaluation:
  evaluators: [RAG]
  providers: [openai]
reference_data:
  path: questions.yaml
endpoint:
  name: handbook
  base_url: http://127.0.0.1:8000
  path: /rag
  method: POST
  request_schema:
    - {field_path: question, value: user_message, value_type: dynamic}
  response_mapping:
    - {field_path: answer, extract_as: agent_reply}
    - {field_path: documents, extract_as: contexts}
