# A suite that a team shares. Its replies are recorded, so it needs no bot and no key.
name: library

# Every finished run is pushed here. For a database, write instead:
#   repository: {type: MONGODB, uri: "${MONGODB_URI}"}
#   repository: {type: FIRESTORE, project_id: my-project}
repository: {type: FILESYSTEM, base_path: shared}

scripts:
  - id: opening-hours
    interactions:
      - user_message: When do you open on Saturday?
        reference_reply: We open at 10 AM on Saturday.
        agent_reply: On Saturday we open at 10 AM.
  - id: renew-a-loan
    interactions:
      - user_message: Can I keep my book a little longer?
        reference_reply: Yes, you can renew a loan twice.
        agent_reply: Yes, you can renew a loan twice.
      - user_message: Then renew it, please.
        reference_reply: Your book is now due on 14 March.
        agent_reply: Of course. Your book is now due on 14 March.
  - id: late-fee
    interactions:
      - user_message: What does a late book cost?
        reference_reply: The fee is 20 cents a day.
        agent_reply: The fee is 50 cents a day.
  - id: lost-card
    interactions:
      - user_message: I have lost my card.
        reference_reply: Bring an ID to the front desk for a new card.
        agent_reply: No problem! Please bring your ID to the front desk for a new card.
  - id: study-room
    interactions:
      - user_message: Can I book a study room?
        reference_reply: Study rooms can be booked for up to 3 hours.
        agent_reply: Yes, study rooms can be booked for up to 3 hours.
  - id: printing
    interactions:
      - user_message: Where can I print?
        reference_reply: The printers are on the second floor.
        agent_reply: The printers are on the second floor.
