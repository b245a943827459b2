# A W&B sweep: `wandb sweep configs/sweeps/learning-rate.yaml`, and then the `wandb agent` line that
# it prints. Any setting can be a parameter, and each trial gets a run folder.
# No trial lives the test worlds, so that they stay fresh for the one that you choose.
name: learning-rate
program: lifereward
command:
  - ${env}
  - ${program}
  - iterate
  - --config=quickstart
  - eval.test_worlds=0
  - ${args}
method: grid
metric:
  name: validation/life_reward
  goal: maximize
parameters:
  train.learning_rate:
    values: [1.0e-4, 3.0e-4, 1.0e-3]
  train.layers:
    values: [4, null]
