name: command
targets:
  - name: shop
    command: [python3, bot.py]
judges: []
checks:
  - {type: command, name: sums, command: [python3, sums.py]}
scripts:
  - id: one-item
    interactions:
      - user_message: Two teas, please.
        reference_metadata: {total: 6}
  - id: remembers-the-order
    interactions:
      - user_message: One coffee.
      - user_message: And three scones.
        reference_metadata: {total: 11.5}
