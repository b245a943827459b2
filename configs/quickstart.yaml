# The whole loop on two CPU cores, in minutes. It shows that everything works, and is too small
# to show learning. But for `bench`, these are also the defaults of keys that a config leaves out.
version: 1
iterations: 2

policy:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  context: 1280 # also the most tokens in a training pass, unless train.batch_tokens is set
  kv_tokens: 30720

world:
  name: harbour
  agents: 4
  weeks: 2

fork:
  worlds: 1
  branches: 4
  window: 2

train:
  rank: 16
  learning_rate: 5e-4
  epochs: 1
  batch_size: 2

eval:
  validation_worlds: 3
  test_worlds: 3
  weeks: 1

bench:
  names: [negotiation, foresight, general]
  limit: 12
