name: plain_language
description: a newcomer could follow the answer
type: llm_judge
threshold: 0.7
scale: 10
template: |
  Could someone new to the subject follow this answer without looking anything up?
  Question: {{input}}
  Answer: {{output}}
