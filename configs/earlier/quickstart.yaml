# What the config `quickstart` was while `fork` was the default rule. Runs of that time resume by it.
version: 1
iterations: 2
policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 1280
  kv_tokens: 30720
world:
  name: harbour
  agents: 4
  weeks: 2
fork:
  worlds: 1
  branches: 4
  window: 2
accept:
  contrast: 1
train:
  loss: options
  whiten: true
  rank: 32
  layers: 4
  learning_rate: 6e-4
  batch_size: 2
eval:
  validation_worlds: 3
  test_worlds: 3
  weeks: 1
bench:
  names: [negotiation, foresight, general]
  limit: 12
