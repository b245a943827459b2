# Agentopia's method at its sizes, in our society: a reward that is a z-score within the population,
# and the top quarter of each year by advantage, from three worlds of 100 over four years.
# Its model was Qwen3.5-397B-A17B, in every role. It trained all weights; this trains LoRA.
version: 1
iterations: 1

policy:
  context: 8192
  kv_tokens: 327680
  sampling:
    temperature: 0.7

world:
  name: harbour
  train: [harbour]
  validation: [terraces]
  test: [outpost]
  agents: 100
  weeks: 40 # the years that it trained on; its simulations went on to 100
  circle: 20
  messages: 5
  weeks_ahead: 4
  group: 4
  public_events: 10
  encounters: 0.2
  dealings: true
  scenes: auto
  partner: self
  possessions: 50
  talk_turns: 10
  sentences: 3
  diaries: 5
  notes: 12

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
  context: 4096

fork:
  worlds: 3

reward:
  name: agentopia

accept:
  rule: advantage
  per_persona: 120 # no cap
  labels: all

train:
  learning_rate: 1e-5
  batch_size: 256
  gradient_checkpointing: true
  replay:
    share: 0.5

eval:
  weeks: 40
