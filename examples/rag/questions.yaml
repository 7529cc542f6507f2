scripts:
  - id: insurance
    interactions:
      - user_message: Is private insurance accepted?
        reference_contexts: [insurance]
  - id: cancelling
    interactions:
      - user_message: Can I cancel an appointment?
        reference_contexts: [cancelling]
  - id: parking
    description: Fails, as the retriever matches only whole words
    interactions:
      - user_message: Is there parking?
        reference_contexts: [parking]
