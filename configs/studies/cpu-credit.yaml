# Three rules and the control, each with about as many model tokens.
# Each rule trains with its own defaults. Seeds from 100 on were used for tuning.
version: 1
config: cpu-credit
seeds: [1, 2, 3]
arms:
  counterfactual:
  control: {accept.rule: random}
  # In the rounds of 256 agent-weeks that it was tuned for. Forks share their prompts' openings, so
  # the same tokens buy half as many weeks again.
  fork: {accept.rule: fork, iterations: 3, eval.every: 2, fork.window: 1, accept.margin: 0.002, accept.per_persona: 100}
  # It compares each year with the one before, so a world lives several.
  advantage: {accept.rule: advantage, iterations: 2, eval.every: 1, fork.worlds: 2, world.weeks: 32, accept.per_persona: 100}
