# An Audition suite. `audition check` validates it, and `audition run` plays it.
# As it stands it talks to the bot that `audition demo --serve` runs.
name: my-bot

targets:
  - name: local
    url: http://127.0.0.1:8000/v1/chat
    # headers: {Authorization: "Bearer ${BOT_TOKEN}"}   # from the environment or .env
    body:
      session: "{{conversation_id}}"   # fresh for each conversation
      text: "{{user_message}}"
    response:                          # where each part is in the bot's JSON
      agent_reply: reply.text
      generated_metadata: reply.slots
  # - name: model
  #   model: openai                    # or provider/model
  #   system: You book appointments at a clinic.

# `offline` needs no key, and decides only what is plain. A model, such as `openai` or `anthropic`, decides every reply.
judges: [offline]

checks:                                # on every turn
  - {type: max_latency, value: 10s}

scripts:
  - id: booking
    interactions:
      - user_message: I need to see a dentist.
        reference_reply: Which day suits you?
      - user_message: Thursday at 2 PM.
        reference_reply: You are booked with the dentist on Thursday at 2 PM.
        reference_metadata: {doctor: dentist, time: 2 PM}

  - id: opening-hours
    interactions:
      - user_message: When are you open?
        checks:
          - {type: contains, value: 8 AM}
