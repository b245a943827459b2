# Enough life to measure learning on two CPU cores, with the default method.
# `lifereward study cpu-credit` runs it beside two other rules and a control, with three seeds.
version: 1
iterations: 8

# Frozen as in cpu-study, so that no tuning can flatter the result: policy.model, policy.sampling,
# world (but for weeks), reward, eval.weeks and eval.test_worlds.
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
  validation_worlds: 2
  test_worlds: 16
  weeks: 10
  every: 4

fork:
  worlds: 4
