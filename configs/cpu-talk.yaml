# Talk with stakes on two CPU cores: a warm start on the scenes' scripts, then credit for words.
# `lifereward study cpu-talk` runs it beside its two controls, with three seeds.
version: 1
iterations: 2

policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 1536
  kv_tokens: 49152
  sampling:
    temperature: 0.7

world:
  train: [harbour]
  validation: [terraces]
  test: [outpost]
  agents: 4
  days: 1
  weeks: 1
  talk_turns: 1
  scenes: 4
  partner: script
  # All but comforting and refusing, which the benchmark `scenes` has.
  scene_kinds:
    - haggling
    - owning up
    - dividing
    - borrowing
    - asking for a raise
    - collecting a debt
    - serving
    - taking an order
    - choosing a present
    - passing on a message
    - lost property
    - keeping a confidence
    - making up

warm:
  source: script
  conversations: 88

fork:
  worlds: 6

accept:
  siblings: 4
  replays: 256

train:
  layers: 12
  replay:
    share: 0.3
    tokens: 48

eval:
  validation_worlds: 2
  test_worlds: 0
  weeks: 1
  every: 2

bench:
  names: [scenes, negotiation, customer-service, general]
  negotiation:
    variations: 10
  customer_service:
    trials: 1
