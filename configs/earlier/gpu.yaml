# What the config `gpu` was while `fork` was the default rule. Runs of that time resume by it.
version: 1
iterations: 4
policy:
  model: Qwen/Qwen3-8B
  engine: vllm
  context: 6144
  kv_tokens: 327680
world:
  train: [harbour]
  validation: [terraces]
  test: [outpost]
  agents: 8
  weeks: 10
  messages: 2
  weeks_ahead: 1
  group: 3
  public_events: 2
  encounters: 0.2
  dealings: true
  possessions: 6
  talk_turns: 6
  sentences: 2
  diaries: 4
  notes: 4
mind:
  recall: 3
  reflection: true
  threshold: 150
  latest: 20
  questions: 2
  evidence: 6
  insights: 2
referee:
  kind: model
  context: 2048
  sampling:
    temperature: 0.5
fork:
  worlds: 12
  branches: 4
  window: 2
accept:
  contrast: 1
  per_persona: 24
train:
  loss: options
  whiten: true
  rank: 32
  learning_rate: 1e-4
  epochs: 1
  batch_size: 16
  batch_tokens: 18432
  gradient_checkpointing: true
  trial: true
  replay:
    share: 0.5
eval:
  validation_worlds: 12
  test_worlds: 24
  weeks: 10
bench:
  names: [negotiation, customer-service, wellbeing, foresight, general]
  wellbeing:
    weeks: 10
