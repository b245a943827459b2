# Enough life to measure learning on two CPU cores: 1,024 compact agent-weeks a run.
# `lifereward study cpu-study` runs it with three rules and three seeds.
version: 1
iterations: 4

# Frozen, so that no tuning can flatter the result: policy.model, policy.sampling, world (but for
# weeks), reward, eval.weeks and eval.test_worlds.
policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 768
  kv_tokens: 49152

world:
  train: [harbour]
  validation: [terraces]
  test: [outpost]
  agents: 4
  days: 3
  sentences: 0
  weeks: 4

eval:
  validation_worlds: 2 # only the last checkpoint is validated, so nothing is picked by them
  test_worlds: 16
  weeks: 10
  every: 4

fork:
  worlds: 4
  branches: 4
  window: 1

accept:
  rule: fork
  contrast: 1
  margin: 0.002
  per_persona: 100

train:
  loss: options
  whiten: true
  rank: 32
  layers: 4
  learning_rate: 6e-4
  batch_size: 2

bench:
  names: [negotiation, customer-service, wellbeing, foresight, general]
  limit: 12
