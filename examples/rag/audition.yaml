# Retrieval alone, by document id. It needs no judge.
name: handbook
targets:
  - name: handbook
    url: http://127.0.0.1:8000/rag
    body: {question: "{{user_message}}"}
    response: {agent_reply: answer, contexts: documents}
judges: []
checks: [retrieval_precision, retrieval_recall, ndcg, redundancy]
scripts: questions.yaml
