# The arguments of run_evaluation, as a file. The second row fails.
evaluator_name: order-shape
evaluator_config:
  type: code
  checks:
    - {type: json_valid}
    - {type: keyword_contains, name: has its keys, keywords: [item, quantity]}
    - {type: max_length, length: 80}
inputs:
  - {input: Two teas please, output: '{"item": "tea", "quantity": 2}'}
  - {input: A coffee, output: 'Sure! {"item": "coffee"}'}
