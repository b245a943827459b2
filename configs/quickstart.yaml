# The whole loop on two CPU cores, in under ten minutes, with just enough life to show a gain.
version: 1
iterations: 5

policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 1280 # also the most tokens in a training pass, unless train.batch_tokens is set
  kv_tokens: 30720

world:
  name: harbour
  agents: 4
  weeks: 2
  sentences: auto # words would take most of the time, and the default referee doesn't read them

fork:
  worlds: 4

eval:
  validation_worlds: 2
  test_worlds: 6
  weeks: 2
  every: 5
