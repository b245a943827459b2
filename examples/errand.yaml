# A world with a scene of its own. Watch it with:
#   lifereward simulate world.name=examples/errand.yaml world.agents=2 world.scenes=1 \
#     'world.scene_kinds=[an errand]' policy.engine=random
version: 1
setting: Two neighbours live at the end of a long valley road.
jobs:
  - {title: shepherd, skill: herding, wage: 50}
personas:
  - name: Ilse
    age: 61
    job: shepherd
    about: You count every coin, and hate to ask for anything.
    goal: {kind: savings, text: save for a new roof}
  - name: Joram
    age: 24
    job: shepherd
    about: You walk everywhere, and talk the whole way.
    goal: {kind: fitness, text: run the valley in an hour}
scenes:
  - name: an errand
    when: runner.energy > 30
    facts:
      worth: {low: 20, high: 50, step: 10}
    roles:
      sender: A parcel must go to town today, or you lose ${{ worth }}. {{ runner }} could take it.
      runner: "{{ sender }} wants a parcel taken to town. The walk will tire you."
    steps:
      - talk: {first: sender, turns: 2}
      - bargain:
          first: runner
          offers: 3
          ask: What should the errand pay?
          terms:
            pay: {low: 5, high: 45, step: 10, prefix: $}
          offer: "{{ runner }} takes the parcel for ${{ pay }}"
    outcomes:
      - when: deal
        tell: "{{ runner }} takes the parcel to town for ${{ pay }}."
        effects:
          runner: {money: pay, energy: -10}
          sender: {money: -pay, feeling: 5 if pay < worth else -5}
      - when: not deal
        tell: The parcel stays where it is.
        effects:
          sender: {money: -worth}
    script: # for world.partner=script, a warm start and the benchmark `scenes`
      sender:
        payoff: worth - pay if deal else 0
        says:
          - ["Could you take a parcel to town, {{ runner }}?", Are you going to town today?]
          - I don't have much to spare.
      runner:
        payoff: pay - 10 if deal else 0
        says:
          - when: '"?" in sender.said'
            one_of: [It is a long way with a load.]
