# Three rules and the control, each with as many agent-weeks and so about as many model tokens.
# Each rule trains with its own defaults. Seeds from 100 on were used for tuning.
version: 1
config: cpu-credit
seeds: [1, 2, 3]
arms:
  counterfactual:
  control: {accept.rule: random}
  fork: {accept.rule: fork, fork.worlds: 1, fork.window: 1, accept.margin: 0.002}
  # It compares each year with the one before, so a world lives several.
  advantage: {accept.rule: advantage, iterations: 2, eval.every: 1, fork.worlds: 2, world.weeks: 32, accept.per_persona: 100}
