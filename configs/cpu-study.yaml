# Enough life to measure learning on two CPU cores: 1,152 compact agent-weeks a run.
# `lifereward study cpu-study` runs it with three rules and three seeds.
version: 1
iterations: 6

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
  validation_worlds: 8
  test_worlds: 16
  weeks: 10
  every: 6

fork:
  worlds: 3
  branches: 4
  window: 1

accept:
  contrast: 0.9
  margin: 0.002
  per_persona: 100

train:
  layers: 10
  learning_rate: 3e-4
  batch_size: 4
  batch_tokens: 2048

bench:
  names: [negotiation, customer-service, foresight, general]
  limit: 12
