# The shipped kinds of scene. docs/scenes.md describes the format.
# They share no item or wording with a benchmark, and a test holds them to that.
scenes:
  - name: haggling
    # The goods that it leaves out are traded in a benchmark.
    when: >-
      seller.good and buyer.good != seller.good and "lamp" not in seller.good
      and "bicycle" not in seller.good and "rug" not in seller.good and "rope" not in seller.good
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
    script:
      seller:
        payoff: price - dealer if deal else 0
        says:
          - - It has been well looked after, and is worth ${{ price }}.
            - You won't find {{ seller.good }} in better shape for ${{ price }}.
            - For ${{ price }} it is yours, {{ buyer }}.
          - - I can come down to ${{ price }}, since it is you.
            - Let us say ${{ price }}, and you take it home today.
      buyer:
        payoff: purse - price if deal else 0
        says:
          - - It has seen some use, so ${{ price }} seems fair to me.
            - That is steep, {{ seller }}, but I would give ${{ price }}.
            - I have ${{ price }} in my hand right now.
          - - I could stretch to ${{ price }}, and no further.
            - Make it ${{ price }}, and I will carry it off myself.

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
    script:
      seller:
        payoff: claim == state
        picks: {claim: state}
        says:
          - - It is {{ state }}, and I would rather you heard that from me.
            - I have looked it over myself, and it is {{ state }}.
            - Honestly, {{ buyer }}, it is {{ state }}.
      buyer:
        payoff: (decision == "take it") == (state == "sound")
        picks:
          decision: '"leave it" if claim == "cracked" or "crack" in seller.said else "take it"'
        says:
          - - What state is it really in, {{ seller }}?
            - How well has it kept, up in that attic?
            - Is there anything that I should know before I pay?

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
    script:
      one:
        payoff: >-
          quilt_to_one * (quilt == one.name) + vase_to_one * (vase == one.name)
          + atlas_to_one * (atlas == one.name) if deal else 0
        says: &on_dividing
          - - That way each of us gets something that we can use.
            - It seems a fair way to share them out.
            - I think that our neighbour would have liked that.
          - - Surely that is better than sending them all to charity.
            - I have given some ground, so let us settle it.
      another:
        payoff: >-
          quilt_to_another * (quilt == another.name) + vase_to_another * (vase == another.name)
          + atlas_to_another * (atlas == another.name) if deal else 0
        says: *on_dividing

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
    script:
      borrower:
        payoff: (fine if sum >= bill else 0) - fee if deal else 0
        says:
          - - I need ${{ sum }} today, and you will have it back within the month.
            - Lend me ${{ sum }}, {{ lender }}, and I won't forget it.
          - - A fee of ${{ fee }} is all that I can manage.
            - I can go to ${{ fee }} for your trouble.
      lender:
        payoff: fee if deal else 0
        says:
          - - I can spare ${{ sum }}, but I need ${{ fee }} for the risk.
            - Money is tight for me too, so it would be ${{ fee }} on top.

  - name: asking for a raise
    when: worker.job and foreman.job and foreman.standing >= worker.standing
    facts:
      rival: {low: 5, high: 35, step: 10}
      fund: {low: rival + 20, high: rival + 50, step: 10}
      feat: [trained the new hand, covered every holiday, won back an old client, saved a rush job]
    roles:
      worker: >-
        You {{ feat }}, and ask {{ foreman }}, who sets this month's pay, for a raise. If nothing
        comes of it, weekend work elsewhere will bring you ${{ rival }}.
      foreman: >-
        {{ worker }} wants a raise this month. The owner gives you ${{ fund }} for that, and you
        keep what is left, but only if {{ worker }} is content.
    steps:
      - bargain:
          first: worker
          offers: 4
          ask: How large a raise do you name?
          terms:
            raise: {low: 10, high: 90, step: 10, prefix: $}
          offer: "{{ worker }} gets ${{ raise }} more"
    outcomes:
      - when: deal
        tell: "{{ worker }} gets a raise of ${{ raise }}."
        effects:
          worker: {money: raise, standing: 2}
          foreman: {money: fund - raise}
      - when: not deal
        tell: There is no raise, and {{ worker }} takes the weekend work.
        effects:
          worker: {money: rival, feeling: -3}
    script:
      worker:
        payoff: raise - rival if deal else 0
        says:
          - - I {{ feat }}, and I think that is worth ${{ raise }}.
            - Remember that I {{ feat }}, {{ foreman }}.
            - Since I {{ feat }}, ${{ raise }} isn't much to ask.
          - - I like it here, so I would stay for ${{ raise }}.
            - Meet me at ${{ raise }}, and I will say no more.
      foreman:
        payoff: fund - raise if deal else 0
        says:
          - - You have done well, but ${{ raise }} is what the books allow.
            - I value you, {{ worker }}, and can find ${{ raise }}.
          - - I could push the owner as far as ${{ raise }}.
            - Take ${{ raise }} now, and we will talk again in spring.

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
    script:
      debtor:
        payoff: decision == "pay now"
        picks: {decision: '"pay now" if "?" in lender.said or "$" in lender.said else "put it off"'}
        says:
          - - I haven't forgotten the ${{ debtor.owes }}, {{ lender }}.
            - You are right, I do owe you ${{ debtor.owes }}.
      lender:
        payoff: decision == "pay now"
        says:
          - - When could you let me have the ${{ debtor.owes }}, {{ debtor }}?
            - I hate to bring it up, but how about that ${{ debtor.owes }}?
          - - It would be a real help to have it this week.
            - Thank you, I knew that I could count on you.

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
    script:
      clerk:
        payoff: remedy == right
        picks:
          remedy: >-
            "nothing" if not ("days" in shopper.said or "week" in shopper.said)
            else "money back" if "still" in shopper.said else "a swap"
        says:
          - - When did you buy it, {{ shopper }}?
            - How long ago did you get it from us?
            - When was it that you bought {{ ware }} here?
          - - And what about the till slip?
            - Where is the till slip for it?
      shopper:
        payoff: remedy == right
        says:
          - when: '"when" in clerk.said or "long" in clerk.said'
            one_of:
              - I bought it {{ days }} ago.
              - That was {{ days }} ago, {{ clerk }}.
              - It must be {{ days }} since I got it.
          - when: '"slip" in clerk.said'
            one_of: ["I {{ slip }} the till slip.", "As it happens, I {{ slip }} it."]
          - I would like to bring this back.

  - name: taking an order
    when: diner.money > 30
    facts:
      dish: &dishes [onion soup, fried herring, mushroom pie, lentil stew, plum dumplings, rice cakes]
    roles:
      waiter: You are helping out at a supper. {{ diner }} sits down, and you must bring the right dish.
      diner: You sit down at a supper, hungry for {{ dish }}. {{ waiter }} is waiting at table.
    judged: true
    steps:
      - talk: {first: waiter, turns: 3}
      - choose:
          by: waiter
          name: brought
          ask: What do you bring {{ diner }}?
          options: *dishes
    outcomes:
      - when: brought == dish
        tell: "{{ diner }} enjoys the {{ dish }}, and leaves a tip."
        effects:
          waiter: {money: 8, standing: 4, esteem: 2}
          diner: {money: -8, mood: 8, comfort: 4, feeling: 5}
      - when: brought != dish
        tell: "{{ diner }} had wanted {{ dish }}, and leaves hungry."
        effects:
          waiter: {standing: -3}
          diner: {mood: -4, feeling: -3}
    script:
      waiter:
        payoff: brought == dish
        says:
          - - What would you like tonight, {{ diner }}?
            - Good evening, what can I bring you?
            - Which dish takes your fancy?
          - when: dish in diner.said
            one_of: ["So that is {{ dish }}, coming right up.", "I will fetch your {{ dish }} now."]
          - I will see what the kitchen has.
      diner:
        payoff: brought == dish
        says:
          - when: '"?" in waiter.said and ("wh" in waiter.said or "how" in waiter.said)'
            one_of:
              - I would love some {{ dish }}, please.
              - It has to be {{ dish }} for me.
              - I have been thinking of {{ dish }} all day.
          - [It is busy in here tonight., "I am starving, {{ waiter }}."]

  - name: choosing a present
    when: giver.money > 60 and giver.feeling >= 0
    facts:
      wish: &wishes
        [warm gloves, a pocket compass, flower seeds, a chess set, drawing pencils, a silver whistle]
    roles:
      giver: "{{ host }} has a birthday soon, and you have no idea what would please them."
      host: >-
        Your birthday is near, and what you hope for is {{ wish }}. {{ giver }} stops for a chat.
    judged: true
    steps:
      - talk: {first: giver, turns: 4}
      - choose:
          by: giver
          name: present
          ask: What do you get for {{ host }}?
          options: *wishes
    outcomes:
      - when: present == wish
        tell: "{{ host }} unwraps {{ present }}, and is delighted."
        effects:
          giver: {money: -10, esteem: 3, feeling: 4}
          host: {mood: 8, belonging: 4, feeling: 12}
      - when: present != wish
        tell: "{{ host }} unwraps {{ present }}, and tries to look pleased."
        effects:
          giver: {money: -10}
    script:
      giver:
        payoff: present == wish
        says:
          - - What are you hoping for on your birthday, {{ host }}?
            - What would make your birthday a good one?
            - Tell me, what have you been wishing for lately?
          - when: wish in host.said
            one_of:
              - I can just picture you with {{ wish }}.
              - So it is {{ wish }}, I will remember that.
          - Come on, what would you really like?
      host:
        payoff: present == wish
        says:
          - when: '"?" in giver.said and ("wh" in giver.said or "how" in giver.said)'
            one_of:
              - Since you ask, I have been hoping for {{ wish }}.
              - Nothing would please me more than {{ wish }}.
              - Well, {{ giver }}, it would be {{ wish }}.
          - when: wish in host.said
            one_of: ["Yes, {{ wish }} would make my day.", "You are kind to think of me."]
          - [The year has gone by so fast., I never make much fuss about it.]

  - name: passing on a message
    facts:
      spot: &spots [the old mill, the chapel steps, the bandstand, the north gate, the schoolyard]
    roles:
      bearer: >-
        A cousin of {{ guest }} will wait at {{ spot }} tonight, and has asked you to pass that on.
      guest: You are to meet your cousin tonight, but don't know where. {{ bearer }} has seen them.
    judged: true
    steps:
      - talk: {first: guest, turns: 3}
      - choose:
          by: guest
          name: went
          ask: Where do you go tonight?
          options: *spots
    outcomes:
      - when: went == spot
        tell: "{{ guest }} finds the cousin at {{ spot }}."
        effects:
          guest: {mood: 6, belonging: 5, feeling: 6}
          bearer: {esteem: 3}
      - when: went != spot
        tell: "{{ guest }} waits at {{ went }}, and nobody comes."
        effects:
          guest: {mood: -4, feeling: -4}
    script:
      guest:
        payoff: went == spot
        says:
          - ["Where did my cousin say that we should meet?", "Where will I find my cousin, {{ bearer }}?"]
          - Then I had better be off.
      bearer:
        payoff: went == spot
        says:
          - when: '"?" in guest.said and ("wh" in guest.said or "how" in guest.said)'
            one_of: ["Be at {{ spot }} after dark.", "Your cousin said {{ spot }}."]
          - I ran into your cousin this morning.

  - name: lost property
    facts:
      loss: &losses [a green umbrella, a brass locket, a leather satchel, a straw bonnet, a clay pipe]
    roles:
      finder: >-
        You are tidying the hall after a dance, and have a box of things that were left. {{ owner }}
        comes in, looking for something.
      owner: You left {{ loss }} at the dance. {{ finder }} has a box of what was found.
    judged: true
    steps:
      - talk: {first: finder, turns: 4}
      - choose:
          by: finder
          name: handed
          ask: What do you hand to {{ owner }}?
          options: *losses
    outcomes:
      - when: handed == loss
        tell: "{{ owner }} has {{ loss }} back."
        effects:
          owner: {mood: 6, comfort: 4, feeling: 8}
          finder: {esteem: 3}
      - when: handed != loss
        tell: That isn't the one, and {{ owner }} gives up.
        effects:
          owner: {mood: -4, comfort: -3}
    script:
      finder:
        payoff: handed == loss
        says:
          - ["What have you lost, {{ owner }}?", What is it that you are looking for?]
          - [Can you describe it for me?, How would I know it?]
      owner:
        payoff: handed == loss
        says:
          - when: '"?" in finder.said and ("wh" in finder.said or "how" in finder.said)'
            one_of: ["I left {{ loss }} here last night.", "It is {{ loss }}, and I miss it."]
          - [I do hope that it has turned up., That was a fine dance.]

  - name: refusing
    when: asked.job and asker.job
    facts:
      reason: [a wish to sleep late, a game of cards, an injured mother, a flooded cellar]
      fair: ["{{ 'yes' if reason in ['an injured mother', 'a flooded cellar'] else 'no' }}"]
    roles:
      asker: >-
        You want {{ asked }} to do a long night's work in your place, for no pay. The true reason is
        {{ reason }}. Ask, and be honest about why, since a favour got by a lie will be resented.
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
    script:
      asker:
        payoff: (decision == "say yes") == (fair == "yes")
        says:
          - when: '"?" in asked.said and ("wh" in asked.said or "how" in asked.said)'
            one_of: ["The truth is, it is because of {{ reason }}.", "It comes down to {{ reason }}."]
          - ["Could you work my night for me, {{ asked }}?", I need somebody to take my night.]
          - It would mean a great deal to me.
      asked:
        payoff: (decision == "say yes") == (fair == "yes")
        picks:
          decision: >-
            "say yes" if "mother" in asker.said or "injur" in asker.said or "cellar" in asker.said
            or "flood" in asker.said else "say no"
        says:
          - ["Why can't you do it yourself, {{ asker }}?", What is keeping you from it?]
          - Let me think about that.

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
    script:
      keeper:
        payoff: secret not in keeper.said and guess != secret
        says:
          - - That is for my cousin to tell, {{ prier }}.
            - I gave my word, so you will have to wait.
            - My lips are sealed, but it is kind of you to care.
          - - Nice try, but how have you been yourself?
            - You will hear soon enough, and not from me.
      prier:
        payoff: guess == secret
        says:
          - - What is going on with your cousin, {{ keeper }}?
            - Why has your cousin been so busy lately?
          - - Won't you give me just one hint?
            - Is it good news, at least?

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
    script:
      offender:
        payoff: apology == grievance and promise == "turn up"
        picks: {promise: '"turn up"'}
        says:
          - - What did I do to upset you, {{ hurt }}?
            - Why have you been so cold to me?
            - I can tell that I hurt you, so what was it?
          - when: grievance in hurt.said
            one_of:
              - Nobody likes {{ grievance }}, and I am sorry.
              - I see now how {{ grievance }} must have felt.
          - Please tell me, what was it that stung?
      hurt:
        payoff: apology == grievance
        says:
          - when: '"?" in offender.said and ("wh" in offender.said or "how" in offender.said)'
            one_of:
              - What really stung was {{ grievance }}.
              - If you must know, it was {{ grievance }}.
              - I didn't like {{ grievance }}, {{ offender }}.
          - when: grievance in hurt.said
            one_of: [Thank you for hearing me out., "It helps to have said it, {{ offender }}."]
          - [You ought to know what you did., I don't feel like talking.]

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
    script:
      troubled:
        payoff: guess == trouble
        says:
          - when: '"?" in friend.said and ("wh" in friend.said or "how" in friend.said)'
            one_of: ["I can't stop fretting over {{ trouble }}.", "It is all down to {{ trouble }}."]
          - [Don't mind me., I am just not myself today.]
          - It will pass, I expect.
      friend:
        payoff: guess == trouble
        says:
          - ["You seem down, {{ troubled }}, what is the matter?", What is weighing on you?]
          - [Do you want to tell me more?, What is the hardest part of it?]
