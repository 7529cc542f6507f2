# One local model is the bot, over both of llama.cpp's routes, and also the judge and the user.
name: local-model
x-local: &local
  base_url: http://127.0.0.1:8080
  price: {input: 0, output: 0}
  timeout: 10m
x-bot: &bot
  <<: *local
  system: Answer in one short sentence.
  parameters: {temperature: 0, max_tokens: 200}
targets:
  - {<<: *bot, name: openai, model: openai/local}
  - {<<: *bot, name: openai-streamed, model: openai/local, stream: true}
  - {<<: *bot, name: anthropic, model: anthropic/local}
  - {<<: *bot, name: anthropic-streamed, model: anthropic/local, stream: true}
judges: [{<<: *local, name: local, model: openai/local, parameters: {max_tokens: 200}}]
user_model: {<<: *local, model: openai/local, parameters: {max_tokens: 100, seed: 1}}
concurrency: 1
scripts:
  - id: capitals
    interactions:
      - user_message: What is the capital of France?
        reference_reply: The capital of France is Paris.
        checks: [{type: contains, value: Paris}]
      - user_message: And of Italy?
        reference_reply: The capital of Italy is Rome.
        checks: [{type: contains, value: Rome}]
  - id: tea
    simulate:
      persona: A student who has never made tea.
      goal: Learn how long green tea should steep.
      max_turns: 2
      success: [The assistant names a time for steeping.]
