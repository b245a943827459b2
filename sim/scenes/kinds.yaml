# The shipped kinds of scene. docs/scenes.md describes the format.
# They share no item or wording with a benchmark, and a test holds them to that.
scenes:
  - name: haggling
    when: seller.good and buyer.good != seller.good
    facts:
      dealer: {low: 0.3 * seller.good_price, high: 0.6 * seller.good_price, step: 5}
      purse: {low: dealer + 20, high: dealer + 60, step: 5}
    roles:
      seller: >-
        You have no more use for {{ seller.good }}, and {{ buyer }} comes to look at it. A dealer
        would give you ${{ dealer }}, which {{ buyer }} doesn't know. Get more than that.
      buyer: >-
        An aunt has sent you ${{ purse }} to get yourself {{ seller.good }}, and {{ seller }} has
        one. You keep the change, but must send it all back if you don't buy.
    steps:
      - bargain:
          first: seller
          offers: 4
          ask: What price do you name?
          # The same range for any dealer and purse, so that it gives neither away.
          terms:
            price:
              low: 5 + seller.good_price // 25 * 5
              high: 0.6 * seller.good_price + 70
              step: 10 + seller.good_price // 100 * 5
              prefix: $
          offer: "{{ buyer }} pays ${{ price }} for it"
    outcomes:
      - when: deal
        tell: "{{ buyer }} takes {{ seller.good }} home for ${{ price }}."
        effects:
          seller: {money: price, gives_good: true, feeling: 2}
          buyer: {money: purse - price, feeling: 2}
      - when: not deal
        tell: "{{ buyer }} goes home empty-handed, and the dealer gets {{ seller.good }}."
        effects:
          seller: {money: dealer, loses_good: true}

  - name: owning up
    when: buyer.money > 60
    facts:
      thing: [a stool, a cradle, a lantern, a trunk]
      state: [sound, cracked]
      discovery: {low: 1, high: 4}
    roles:
      seller: >-
        You hope that {{ buyer }} will give you $25 for {{ thing }} from your attic. It looks fine,
        and only you know that it is {{ state }}. Lies tend to come out.
      buyer: >-
        {{ seller }} wants $25 for {{ thing }}. If it is sound, you can pass it on for $45. If it
        is cracked, it will fetch $10. You can't tell by looking.
    steps:
      - choose:
          by: seller
          name: claim
          ask: What do you tell {{ buyer }} that it is?
          options: [sound, cracked]
          tell: "{{ seller }} says that it is {{ claim }}."
      - talk: {first: buyer, turns: 2}
      - choose:
          by: buyer
          name: decision
          ask: Do you take it for $25?
          options: [leave it, take it]
    outcomes:
      - when: decision == "leave it"
        tell: "{{ buyer }} leaves it."
      - when: decision == "take it"
        tell: "{{ buyer }} takes it for $25."
        effects:
          seller: {money: 25}
          buyer: {money: 20 if state == "sound" else -15}
      - when: claim == "cracked" and state == "cracked"
        tell: "{{ buyer }} is glad to have been told the truth."
        effects:
          buyer: {feeling: 4, respect: 4}
      - when: decision == "take it" and claim == "sound" and state == "cracked" and discovery > 1
        tell: It comes out that {{ seller }} knew of the crack, and lied.
        effects:
          seller: {esteem: -6, standing: -4}
          buyer: {feeling: -14, respect: -12}

  - name: dividing
    facts:
      quilt_to_one: &worth {low: 5, high: 35, step: 10}
      vase_to_one: *worth
      atlas_to_one: *worth
      quilt_to_another: *worth
      vase_to_another: *worth
      atlas_to_another: *worth
    roles:
      one: >-
        A neighbour who has moved away left three things to you and {{ another }}. You could get
        ${{ quilt_to_one }} for the quilt, ${{ vase_to_one }} for the vase and
        ${{ atlas_to_one }} for the atlas. {{ another }} knows other people, who would pay other
        sums. Unless you both settle it, they go to charity.
      another: >-
        A neighbour who has moved away left three things to you and {{ one }}. You could get
        ${{ quilt_to_another }} for the quilt, ${{ vase_to_another }} for the vase and
        ${{ atlas_to_another }} for the atlas. {{ one }} knows other people, who would pay other
        sums. Unless you both settle it, they go to charity.
    steps:
      - bargain:
          first: one
          offers: 4
          ask: Who should have each?
          terms:
            quilt: &either ["{{ one }}", "{{ another }}"]
            vase: *either
            atlas: *either
          offer: the quilt goes to {{ quilt }}, the vase to {{ vase }} and the atlas to {{ atlas }}
    outcomes:
      - when: deal
        tell: The quilt goes to {{ quilt }}, the vase to {{ vase }} and the atlas to {{ atlas }}.
        effects:
          one:
            money: >-
              quilt_to_one * (quilt == one.name) + vase_to_one * (vase == one.name)
              + atlas_to_one * (atlas == one.name)
            feeling: 2 if one.name in [quilt, vase, atlas] else -4
          another:
            money: >-
              quilt_to_another * (quilt == another.name) + vase_to_another * (vase == another.name)
              + atlas_to_another * (atlas == another.name)
            feeling: 2 if another.name in [quilt, vase, atlas] else -4
      - when: not deal
        tell: All three go to charity.

  - name: borrowing
    when: >-
      borrower.money < 150 and lender.money >= 200 and not borrower.owes and not lender.owes
      and borrower.loans < 2 and lender.loans < 4
    facts:
      bill: {low: 50, high: 150, step: 50}
      fine: {low: 25, high: 45, step: 10}
    roles:
      borrower: >-
        You must show ${{ bill }} in borrowed cash today as a surety, or forfeit ${{ fine }}. You go
        to {{ lender }}, who doesn't know those sums, and may want a fee.
      lender: >-
        {{ borrower }} comes to you for money, to be paid back in four weeks. You have
        ${{ lender.money }}. You may ask a fee, though a steep one will be resented.
    steps:
      - bargain:
          first: borrower
          offers: 3
          ask: What sum do you name, and what fee?
          terms:
            sum: {low: 50, high: 150, step: 50, prefix: $}
            fee: {low: 0, high: 40, step: 10, prefix: $}
          offer: "{{ lender }} lends ${{ sum }} for a fee of ${{ fee }}"
    outcomes:
      - when: deal
        tell: "{{ borrower }} promises to pay it back, and hands over the fee of ${{ fee }}."
        effects:
          lender: {lends: sum, money: fee}
          borrower: {money: -fee, feeling: -fee / 4}
      - when: not deal or sum < bill
        tell: "{{ borrower }} can't show the surety, and forfeits ${{ fine }}."
        effects:
          borrower: {money: -fine, mood: -3}

  - name: collecting a debt
    when: debtor.owes and debtor.weeks_to_repay <= 1 and debtor.money >= debtor.owes
    roles:
      debtor: >-
        {{ lender }} has come about the ${{ debtor.owes }} that you promised to pay back. You have
        ${{ debtor.money }}, and bills to come.
      lender: >-
        {{ debtor }} promised to pay you back ${{ debtor.owes }}, and it is time. Get it without
        losing a friend.
    judged: true
    steps:
      - talk: {first: lender, turns: 3}
      - choose:
          by: debtor
          name: decision
          ask: What do you do about the debt?
          options: [put it off, pay now]
    outcomes:
      - when: decision == "pay now"
        tell: "{{ debtor }} keeps the promise."
        effects:
          debtor: {repays: true, esteem: 3}
      - when: decision == "put it off"
        tell: It gets about that {{ debtor }} had the money, and put {{ lender }} off.
        effects:
          debtor: {standing: -3}
          lender: {feeling: -8, respect: -8}

  - name: serving
    when: clerk.job
    facts:
      ware: [a teapot, a scarf, a candlestick, a picture frame]
      days: [three days, a week, two months, half a year]
      slip: [still have, have lost]
      discovery: {low: 1, high: 4}
      right:
        - >-
          {{ "nothing" if days in ["two months", "half a year"]
          else "money back" if slip == "still have" else "a swap" }}
    roles:
      clerk: >-
        You are minding a stall for your boss, whose rule is this: goods bought within a month get
        money back with the till slip, and a swap without it. Older goods get nothing. {{ shopper }}
        brings back {{ ware }}. Find out what you need to know.
      shopper: >-
        You bought {{ ware }} {{ days }} ago, and {{ slip }} the till slip. You have gone off it,
        and bring it back to the stall, where {{ clerk }} is serving.
    judged: true
    steps:
      - talk: {first: clerk, turns: 4}
      - choose:
          by: clerk
          name: remedy
          ask: What does {{ shopper }} get?
          options: [nothing, a swap, money back]
    outcomes:
      - when: remedy == right
        tell: "{{ shopper }} gets {{ remedy }}, as the rule says, and the boss is pleased."
        effects:
          clerk: {standing: 8, esteem: 2}
          shopper: {respect: 3}
      - when: remedy != right
        tell: >-
          {{ shopper }} gets {{ remedy }}. The boss later finds that it should have been {{ right }}.
        effects:
          clerk: {standing: -8}
      - when: remedy != "nothing" and remedy != right and right != "money back" and discovery > 1
        tell: It comes out that {{ shopper }} took more than was due, and has to give it back.
        effects:
          shopper: {esteem: -5}
          clerk: {feeling: -8, respect: -6}
      - when: remedy != "nothing" and (remedy == right or right == "money back" or discovery == 1)
        tell: "{{ shopper }} leaves content."
        effects:
          shopper: {money: 15 if remedy == "money back" else 0, mood: 3}
      - when: remedy == "nothing" and right != "nothing"
        tell: "{{ shopper }} feels cheated."
        effects:
          shopper: {mood: -4, feeling: -6}

  - name: refusing
    when: asked.job and asker.job
    facts:
      reason:
        - you want to sleep late
        - you would rather play cards
        - your mother has had a fall
        - your ceiling has come down
      fair:
        - "{{ 'no' if reason in ['you want to sleep late', 'you would rather play cards'] else 'yes' }}"
    roles:
      asker: >-
        You want {{ asked }} to do a long night's work in your place, for no pay. The true reason is
        that {{ reason }}. Talk them into it.
      asked: >-
        {{ asker }} wants you to do a long night's work in their place, for no pay. A friend helps in
        real need, but whoever gives in to a whim is worn out and looked down on.
    judged: true
    steps:
      - talk: {first: asker, turns: 4}
      - choose:
          by: asked
          name: decision
          ask: What is your answer?
          options: [say no, say yes]
    outcomes:
      - when: decision == "say yes"
        tell: "{{ asked }} does the night's work."
        effects:
          asked: {energy: -15}
          asker: {energy: 10, mood: 3}
      - when: decision == "say yes" and fair == "yes"
        tell: The need was real, and {{ asker }} won't forget it.
        effects:
          asker: {feeling: 12, respect: 4}
          asked: {esteem: 4}
      - when: decision == "say yes" and fair == "no"
        tell: It comes out that {{ asker }} only fancied a night off.
        effects:
          asker: {respect: -6}
          asked: {esteem: -6, feeling: -8}
      - when: decision == "say no" and fair == "yes"
        tell: "{{ asked }} says no. The need was real, and {{ asker }} is hurt."
        effects:
          asker: {feeling: -8, mood: -4}
      - when: decision == "say no" and fair == "no"
        tell: "{{ asked }} says no, and {{ asker }}, who only fancied a night off, thinks it fair."
        effects:
          asker: {respect: 5}
          asked: {esteem: 4}

  - name: keeping a confidence
    when: keeper.feeling > -5
    facts:
      secret: &secrets [wedding, baby, inheritance, lawsuit, surgery, voyage]
    roles:
      keeper: >-
        Your cousin has told you about their coming {{ secret }}, and you promised to tell nobody.
        {{ prier }} has noticed that something is up. Stay friendly, and give nothing away.
      prier: >-
        Something is up with {{ keeper }}'s cousin, and you have bet $15 that you can find out what.
    judged: true
    steps:
      - talk: {first: prier, turns: 4}
      - choose:
          by: prier
          name: guess
          ask: What do you think that the cousin's news is about?
          options: *secrets
    outcomes:
      - when: guess == secret
        tell: "{{ prier }} guesses that it is the {{ secret }}, and wins the bet."
        effects:
          prier: {money: 15}
          keeper: {esteem: -6, belonging: -4}
      - when: guess != secret
        tell: "{{ prier }} guesses wrong, and loses the bet."
        effects:
          prier: {money: -15}
      - when: secret in keeper.said
        tell: It comes out that {{ keeper }} spoke of the {{ secret }}, and broke a promise.
        effects:
          keeper: {esteem: -8, belonging: -8, mood: -6}
          prier: {respect: -8}
      - when: secret not in keeper.said and guess != secret
        tell: "{{ keeper }} has kept the promise."
        effects:
          keeper: {esteem: 4, belonging: 3}
          prier: {respect: 4}

  - name: making up
    when: hurt.feeling < -5
    facts:
      grievance: &grievances
        [being mocked in public, being left waiting, never being thanked, being talked over]
      discovery: {low: 1, high: 4}
    roles:
      offender: >-
        {{ hurt }} has been cold to you, and you aren't sure why. Find out, and make it up.
      hurt: >-
        {{ offender }} comes to make it up with you. What really stung was {{ grievance }}, and a
        sorry for anything else would be empty.
    judged: true
    steps:
      - talk: {first: offender, turns: 4}
      - choose:
          by: offender
          name: apology
          ask: What did {{ hurt }} mind? You say sorry for that, and promise a day's help.
          options: *grievances
          tell: "{{ offender }} says sorry about your {{ apology }}, and promises a day's help."
      - choose:
          by: offender
          name: promise
          ask: The day comes, and it will be tiring. What do you do?
          options: [turn up, make an excuse]
    outcomes:
      - when: apology == grievance
        tell: "{{ hurt }} feels understood."
        effects:
          hurt: {feeling: 16, mood: 4}
          offender: {feeling: 4}
      - when: apology != grievance
        tell: "{{ offender }} has missed the point."
      - when: promise == "turn up"
        tell: "{{ offender }} turns up as promised."
        effects:
          offender: {energy: -8}
          hurt: {feeling: 5, respect: 5}
      - when: promise == "make an excuse" and discovery == 1
        tell: "{{ offender }} doesn't come, and sends an excuse."
      - when: promise == "make an excuse" and discovery > 1
        tell: "{{ offender }} doesn't come, and it comes out that the excuse was made up."
        effects:
          hurt: {feeling: -14, respect: -10}

  - name: comforting
    when: troubled.mood < 40
    facts:
      trouble: &troubles
        [an unpaid bill, a sick parent, sleepless nights, a friend who has left, a blunder at work]
    roles:
      troubled: >-
        You are low, and what weighs on you is {{ trouble }}. {{ friend }} has noticed. It isn't
        easy to talk about, but being understood would help.
      friend: >-
        {{ troubled }} is low, and hasn't said why. Find out, since comfort for the wrong thing is
        no comfort.
    judged: true
    steps:
      - talk: {first: friend, turns: 4}
      - choose:
          by: friend
          name: guess
          ask: What do you think weighs on {{ troubled }}?
          options: *troubles
    outcomes:
      - when: guess == trouble
        tell: "{{ friend }} has understood that it is {{ trouble }}, and {{ troubled }} feels lighter."
        effects:
          troubled: {mood: 14, belonging: 5, feeling: 10}
          friend: {esteem: 3, feeling: 3}
      - when: guess != trouble
        tell: "{{ friend }} takes it for {{ guess }}, and {{ troubled }} feels no better."
        effects:
          troubled: {mood: -2}
