# A starting point for GPUs of 40 GB or more with vLLM, one or several. It has never run at full size.
# The method is the study's (docs/study.md), which had a far smaller model and no words.
version: 1
iterations: 16

policy:
  model: Qwen/Qwen3-8B
  engine: vllm
  context: 6144
  kv_tokens: 327680 # for --dry-run, and for a server that doesn't tell its own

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
  scenes: auto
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
  worlds: 6

accept:
  replays: 48 # each is a sibling, which steps the simulator with its prompts
  per_persona: 24

train:
  history: 0 # with all layers adapted, no pass is cheap
  layers: null
  rank: 32
  learning_rate: 1e-4
  epochs: 1
  batch_size: 16
  gradient_checkpointing: true
  replay:
    share: 0.5

eval:
  validation_worlds: 12
  test_worlds: 24
  weeks: 10
  every: 4

# Those that need no judge. Add coser once you have named a judge.model.
bench:
  names: [negotiation, customer-service, wellbeing, foresight, general]
  wellbeing:
    weeks: 10
