metadata:
  name: largest-planet
  tags: [facts]
input:
  - role: user
    content: Which planet of the solar system is the largest? Answer in one sentence.
ideal_response: Jupiter is the largest planet.
checks:
  - check_type: CONTAINS
    value: Jupiter
  - check_type: CONTAINS
    value: Saturn
    negate: true
  - check_type: RECALL_SCORE
    success_threshold: 0.6
