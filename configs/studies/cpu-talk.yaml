# What the warm start gives, and what credit adds to it. Seeds from 100 on were used for tuning.
version: 1
config: cpu-talk
seeds: [1, 2, 3]
arms:
  talk:
  control: {accept.rule: random}
  warm-start: {iterations: 1}
