# 100 residents live ten years, with every stage of life on. Give a capable policy.model: the
# default one only shows that it runs.
version: 1

policy:
  context: 8192
  kv_tokens: 327680

world:
  name: harbour
  train: [harbour]
  validation: [terraces]
  test: [outpost]
  agents: 100
  weeks: 100
  circle: 9
  messages: 3
  weeks_ahead: 4
  group: 4
  public_events: 3
  encounters: 0.2
  dealings: true
  scenes: auto
  possessions: 6
  talk_turns: 10
  sentences: 2
  diaries: 4
  notes: 6

mind:
  recall: 3
  reflection: true
  threshold: 300
  latest: 20
  questions: 2
  evidence: 6
  insights: 2

referee:
  kind: model
  context: 3072
  sampling:
    temperature: 0.5

accept:
  rule: fork # siblings would take hours in so large a world
  contrast: 1
  per_persona: 50

train:
  loss: options
  whiten: true
  rank: 16
  layers: null
  learning_rate: 1e-4
  batch_size: 16
  gradient_checkpointing: true
  replay:
    share: 0.5

eval:
  weeks: 10
