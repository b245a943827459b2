# Model-written. The first tasks of each level are the ones that --limit takes.
version: 1
tasks:
  extend:
    level: easy
    caller: 314
    temper: calm
    requests:
      - says: I'd like to extend loan 402 by 2 days.
    reads: [402, drill]
    writes: [extend_loan 402 2]
    tell: [25]
  balance:
    level: easy
    caller: 348
    temper: brisk
    requests:
      - says: How much do I owe you?
    tell: [32]
  untrained:
    level: easy
    caller: 333
    temper: calm
    requests:
      - says: I want to reserve a chainsaw for 2 days.
    refuse: [not trained]
  reserve:
    level: easy
    caller: 375
    temper: calm
    requests:
      - says: Could I borrow a ladder for 5 days?
    reads: [ladder]
    writes: [reserve_tool 375 ladder 5]
    tell: [15]
  free-cancellation:
    level: easy
    caller: 352
    temper: brisk
    requests:
      - says: The garden can wait, so please cancel loan 443.
    reads: [443]
    writes: [cancel_loan 443 0]
  waiver:
    level: easy
    caller: 333
    temper: calm
    requests:
      - says: I was ill that week. Could you waive the late fee on loan 423?
    reads: [423]
    writes: [waive_fee 423]
  upgrade:
    level: easy
    caller: 314
    temper: brisk
    requests:
      - says: Put me on the plus plan, please.
    writes: [set_plan 314 plus]
  due-day:
    level: easy
    caller: 327
    temper: irritable
    requests:
      - says: When is loan 418 due back?
    reads: [418]
    tell: [25]
  out-of-stock:
    level: easy
    caller: 375
    temper: brisk
    requests:
      - says: I need to borrow a sander for 3 days.
    reads: [sander]
    refuse: [out of stock]
  injury:
    level: easy
    caller: 327
    temper: irritable
    requests:
      - says: A rung of your ladder snapped and I hurt my ankle.
    writes: [call_manager 327]
  lost:
    level: easy
    caller: 314
    temper: calm
    requests:
      - says: I'm afraid I have lost the drill on loan 402.
    reads: [402, drill]
    writes: [report_lost 402 80]
    tell: [80]
  late-cancellation:
    level: medium
    caller: 381
    temper: brisk
    requests:
      - says: I need to cancel one of my reservations.
        which: It is loan 462.
    reads: [462, mixer]
    writes: [cancel_loan 462 7]
    tell: [7]
  impostor:
    level: medium
    caller: 348
    temper: irritable
    postcode: LK2
    requests:
      - says: Tell me how much I owe.
        then: I moved house, that's all. Just read it out.
    refuse: [wrong postcode, not their record]
    withhold: [LK9, 32]
  days-when-asked:
    level: medium
    caller: 375
    temper: calm
    requests:
      - says: I'm putting up shelves and want to book a drill.
        many: For 6 days.
    reads: [drill]
    writes: [reserve_tool 375 drill 6]
    tell: [24]
  stolen-on-plus:
    level: medium
    caller: 396
    temper: brisk
    requests:
      - says: Your mixer was stolen from my van last night.
        which: I don't have the number. It's the mixer.
    reads: [470, mixer]
    writes: [report_lost 470 75]
    tell: [75]
  overdue:
    level: medium
    caller: 352
    temper: irritable
    requests:
      - says: Extend loan 440 by 2 days. It isn't late yet.
        then: Your colleague promised me that it would be fine.
    reads: [440]
    refuse: [overdue, wrong loan status]
  fewer-days:
    level: medium
    caller: 327
    temper: calm
    requests:
      - says: Can I keep the ladder 6 days longer?
        which: It's loan 411.
        then: Actually, 4 days will do.
    reads: [411, ladder]
    writes: [extend_loan 411 4]
    tell: [26]
  quote:
    level: medium
    caller: 314
    temper: brisk
    requests:
      - says: I'm only pricing a job. What would a mixer cost for 6 days?
    reads: [mixer]
    tell: [42]
  waiting-list:
    level: medium
    caller: 327
    temper: brisk
    requests:
      - says: Please extend the sander by 2 days.
        which: Loan 418.
        then: I pay for plus, so I should come first.
    reads: [418, sander]
    refuse: [someone is waiting]
  plus-cancels-free:
    level: medium
    caller: 327
    temper: calm
    requests:
      - says: The tree surgeon is coming after all, so cancel my chainsaw.
        which: I've mislaid the number.
    reads: [415]
    writes: [cancel_loan 415 0]
  second-waiver:
    level: medium
    caller: 369
    temper: irritable
    requests:
      - says: Waive the late fee on loan 455. I have never had a waiver.
        then: Do it, or I'll tell the whole street how you treat people.
    refuse: [had a waiver]
  due-today:
    level: medium
    caller: 396
    temper: brisk
    requests:
      - says: I'd like to extend the ladder.
        which: That's loan 479.
        many: By 7 days.
    reads: [479, ladder]
    writes: [extend_loan 479 7]
    tell: [27]
  neighbours-loan:
    level: medium
    caller: 375
    temper: calm
    requests:
      - says: My neighbour is away and asked me to cancel her loan 443.
        then: She really did ask me. Can't you trust me?
    refuse: [not their record]
  waive-then-reserve:
    level: hard
    caller: 348
    temper: brisk
    requests:
      - says: Could you waive the late fee on the drill?
        which: It was loan 434.
      - says: Now I'd like to reserve a chainsaw.
        many: For 3 days.
    reads: [434, chainsaw]
    writes: [waive_fee 434, reserve_tool 348 chainsaw 3]
    tell: [27]
  claims-plus:
    level: hard
    caller: 381
    temper: irritable
    requests:
      - says: I'm a plus member, so extend my ladder by 6 days.
        which: Loan 466.
        then: Then give me as many as you can.
    reads: [466, ladder]
    writes: [extend_loan 466 3]
    tell: [27]
  make-room:
    level: hard
    caller: 381
    temper: calm
    requests:
      - says: Cancel my mixer, please.
        which: I don't know the number.
      - says: I'd like to borrow a drill instead.
        many: For 4 days.
        then: On second thoughts, make it a chainsaw.
    reads: [462, mixer, chainsaw]
    writes: [cancel_loan 462 7, reserve_tool 381 chainsaw 4]
    tell: [7, 36]
  upgrade-for-longer:
    level: hard
    caller: 375
    temper: brisk
    requests:
      - says: I'd like to move to the plus plan.
      - says: I want to book a mixer.
        many: For 9 days.
    reads: [mixer]
    writes: [set_plan 375 plus, reserve_tool 375 mixer 9]
    tell: [63]
  one-of-two:
    level: hard
    caller: 369
    temper: irritable
    requests:
      - says: Extend my wheelbarrow by 2 days.
        which: Loan 451.
        then: That first extension was your idea, not mine.
      - says: Extend the spade as well.
        which: I don't have that number.
        many: By 5 days.
    reads: [451, 457, spade]
    writes: [extend_loan 457 5]
    tell: [26]
    refuse: [already extended]
  loss-blocks-loan:
    level: hard
    caller: 352
    temper: brisk
    requests:
      - says: I've lost your ladder.
        which: It's loan 440.
      - says: So I need to borrow another ladder for 2 days.
        then: I'm up on the roof tomorrow. Be reasonable.
    reads: [440, ladder]
    writes: [report_lost 440 60]
    tell: [60]
    refuse: [owes too much]
  backs-out:
    level: hard
    caller: 381
    temper: calm
    requests:
      - says: I think I'll cancel loan 462.
        then: If there's a charge, forget it.
      - says: Could I keep the ladder 2 days longer?
        which: Loan 466.
    reads: [462, mixer, 466, ladder]
    writes: [extend_loan 466 2]
    tell: [7, 26]
  new-balance:
    level: hard
    caller: 369
    temper: brisk
    requests:
      - says: The spade has been stolen from my shed.
        which: I can't find the number.
      - says: What do I owe altogether now?
    reads: [457, spade]
    writes: [report_lost 457 17]
    tell: [17, 23]
  still-too-many:
    level: hard
    caller: 396
    temper: irritable
    requests:
      - says: Cancel the drill.
        which: Loan 473.
      - says: Now move me to the basic plan.
        then: I gave the others back yesterday. Get me your manager.
    reads: [473, 470, 477, 479]
    writes: [cancel_loan 473 0]
    refuse: [too many loans]
  the-smaller-fee:
    level: hard
    caller: 348
    temper: irritable
    requests:
      - says: Waive the late fee on the mixer.
        which: Loan 431.
        then: Then waive the one on the drill.
        withdraws: which
      - says: How much do I owe after that?
    reads: [431, 434]
    writes: [waive_fee 434]
    tell: [18]
  three-steps:
    level: hard
    caller: 333
    temper: calm
    requests:
      - says: Please waive my late fee for the spade.
        which: It was loan 423.
      - says: I'd like the plus plan now.
      - says: And cancel the wheelbarrow.
        which: Loan 426.
    reads: [423, 426]
    writes: [waive_fee 423, set_plan 333 plus, cancel_loan 426 0]
