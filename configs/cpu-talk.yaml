# Talk with stakes on two CPU cores: a warm start on the scenes' scripts, and then credit for words.
version: 1
iterations: 3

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
  # Left out: two kinds to tune on, and the two of the benchmark `scenes`.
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
    - keeping a confidence
    - making up

warm:
  source: script

train:
  layers: 12

fork:
  worlds: 4

eval:
  validation_worlds: 2
  test_worlds: 0
  weeks: 1
  every: 100
