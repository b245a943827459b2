# The world in which version.py tries the rules out. Any edit here changes every digest there.
# Its people are fictional and model-written.
version: 1
setting: A ferry landing.
places:
  - {name: the yard, suits: [exercise, practice, walk]}
  - {name: the inn, suits: [dinner, hobby, study, shop]}
jobs:
  - {title: pilot, skill: sailing, wage: 90, effort: high, place: the yard, requires: 20}
  - {title: cook, skill: cooking, wage: 45, place: the inn}
  - {title: clerk, skill: sums, wage: 20, effort: low, place: the inn}
goods:
  - {name: a quilt, price: 60}
  - {name: a skiff, price: 300, use: fitness}
  - {name: a chart, price: 90, use: skill, skill: sailing}
occasions:
  - {title: the regatta, place: the yard, skill: sailing}
personas:
  - {name: Ada, age: 23, job: pilot, about: You row., goal: {kind: career, text: rise}, sociability: high, stamina: high, aptitude: high, partner: Ben, ties: {Ben: 70}}
  - {name: Ben, age: 31, job: cook, about: You bake., goal: {kind: savings, text: save}, likes: joke, partner: Ada, ties: {Ada: 60}, possessions: [a quilt]}
  - {name: Cai, age: 47, job: clerk, about: You count., goal: {kind: fitness, text: swim}, sociability: low, stamina: low, aptitude: low, likes: praise, possessions: [a skiff]}
  - {name: Dee, age: 64, job: cook, about: You sing., goal: {kind: skill, skill: sailing, text: sail}, stamina: low, likes: confide, possessions: [a chart]}
  - {name: Eli, age: 38, job: pilot, about: You fish., goal: {kind: savings, text: build}, sociability: low, aptitude: high, family: [Fay]}
  - {name: Fay, age: 19, job: clerk, about: You read., goal: {kind: career, text: lead}, sociability: high, likes: praise, family: [Eli]}
