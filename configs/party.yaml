# Two days in a town of 25, on two CPU cores. One resident means to give a party, and another to
# run for mayor. Run it with `lifereward simulate --config party`.
version: 1

policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 3072
  kv_tokens: 81920 # all 25 threads

world:
  name: tansy
  validation: [harbour] # these two only for `iterate`
  test: [terraces]
  clock: town
  agents: 25
  weeks: 2 # on the town clock, days
  talk_turns: 4

town:
  step: 15
  action: 30
  turns: 2
  cooldown: 60

# Scaled to a small model's context. The paper's: a threshold of 150, the latest 100 memories,
# 3 questions and 5 insights for each.
mind:
  reflection: true
  recall: 3
  threshold: 70
  latest: 6
  questions: 1
  evidence: 4
  insights: 2

fork:
  window: 1
