# A small world of one's own. Its people are fictional and model-written.
#   lifereward simulate world.name=examples/lighthouse.yaml world.agents=4
version: 1
setting: Skerry Light is a lighthouse on a rock, with a supply boat once a month.
places:
  - {name: the lamp room}
  - {name: the galley, about: The only warm room., suits: [dinner, hobby, study]}
  - {name: the landing, suits: [walk, exercise, shop]}
jobs:
  - {title: keeper, skill: lampwork, wage: 55, place: the lamp room}
  - {title: cook, skill: cooking, wage: 45, effort: low, place: the galley}
goods:
  - {name: a concertina, price: 80, use: skill, skill: music}
occasions:
  - {title: boat day, place: the landing}
personas:
  - name: Ragna
    age: 58
    job: keeper
    about: You have kept the light for thirty years, and trust nobody else with the lens.
    goal: {kind: savings, text: buy a house from which no sea can be seen}
    ties: {Eamon: 45}
  - name: Eamon
    age: 51
    job: cook
    about: You settle quarrels with second helpings.
    goal: {kind: skill, skill: music, text: play a whole reel on boat day}
    ties: {Ragna: 45}
  - name: Tove
    age: 24
    job: keeper
    about: You took the post to finish a book, and haven't begun it.
    goal: {kind: skill, skill: lampwork, text: be left in charge for a night}
  - name: Idris
    age: 33
    job: keeper
    about: You count the days to your leave, aloud.
    goal: {kind: savings, text: pay off your brother's boat}
