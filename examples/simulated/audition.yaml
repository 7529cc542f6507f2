# A model plays two patients against the demo's receptionist.
# Audition serves that bot itself whenever a suite reads AUDITION_DEMO_URL.
name: simulated
targets:
  - name: v1
    url: ${AUDITION_DEMO_URL}/v1/chat
    body: {session: "{{session}}", text: "{{user_message}}"}
    response: {agent_reply: reply.text, generated_metadata: reply.slots}
    capture: {session: session_id}
user_model: openai/gpt-5.4-mini
judges: [openai/gpt-5.4-mini]
checks:
  - {type: max_length, value: 200}
scripts:
  - id: hurried-parent
    simulate:
      persona: A parent in a hurry, who types a few words at a time.
      goal: Book the pediatrician for tomorrow afternoon.
      max_turns: 6
      success:
        - A visit to the pediatrician is booked for tomorrow.
        - The assistant states the time of the visit.

  - id: changes-their-mind
    interactions:
      - user_message: Book me the dentist on Thursday at 2 PM.
        reference_reply: You are booked with the dentist on Thursday at 2 PM.
    simulate:
      persona: Polite, and careful with money.
      goal: Learn whether there is a fee for calling the visit off, then cancel it.
      max_turns: 4
      success:
        - The assistant confirms that the visit is cancelled.
