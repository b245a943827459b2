# Three rules on the life reward, each with as many simulated agent-weeks.
version: 1
config: cpu-study
seeds: [0, 1, 2]
arms:
  fork:
  # It compares each year with the one before, so a world lives several.
  advantage: {accept.rule: advantage, accept.contrast: 0, fork.worlds: 2, world.weeks: 32}
  random: {accept.rule: random}
