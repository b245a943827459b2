# Model-written. The first tasks of each level are the ones that --limit takes.
version: 1
tasks:
  early-payment:
    level: easy
    caller: 525
    temper: calm
    requests:
      - says: I'd like to pay ticket 711.
    reads: [711]
    writes: [pay_ticket 711 22]
    tell: [22]
  full-zone:
    level: easy
    caller: 541
    temper: brisk
    requests:
      - says: I want a new permit for the south zone, for 6 months.
    reads: [south]
    refuse: [zone is full]
  passes:
    level: easy
    caller: 512
    temper: calm
    requests:
      - says: My sister is coming to stay. May I buy 5 visitor passes?
    reads: [604]
    writes: [sell_passes 512 5]
    tell: [15]
  months-left:
    level: easy
    caller: 556
    temper: brisk
    requests:
      - says: How many months are left on permit 630?
    reads: [630]
    tell: [9]
  new-permit:
    level: easy
    caller: 577
    temper: calm
    requests:
      - says: I've bought a car and need a new permit for harbour, for 4 months.
    reads: [harbour]
    writes: [issue_permit 577 harbour 4]
    tell: [64]
  goodwill:
    level: easy
    caller: 525
    temper: calm
    requests:
      - says: The dentist ran late. Could you cancel ticket 711?
    reads: [711]
    writes: [cancel_ticket 711 goodwill]
  towed:
    level: easy
    caller: 563
    temper: irritable
    requests:
      - says: I came out of work and my car has been towed away!
    writes: [call_pound 563]
  blocking-stands:
    level: easy
    caller: 556
    temper: brisk
    requests:
      - says: I only stopped for a minute. Please cancel ticket 742.
    reads: [742]
    refuse: [blocking offence]
  close:
    level: easy
    caller: 599
    temper: brisk
    requests:
      - says: I've sold my car, so close permit 652.
    reads: [652]
    writes: [close_permit 652 38]
    tell: [38]
  split:
    level: easy
    caller: 563
    temper: calm
    requests:
      - says: Can I split ticket 753 into 3 parts?
    reads: [753]
    writes: [split_ticket 753 3]
    tell: [40]
  late-payment:
    level: easy
    caller: 563
    temper: irritable
    requests:
      - says: Let me pay ticket 750 and be done with it.
    reads: [750]
    writes: [pay_ticket 750 42]
    tell: [42]
  had-a-permit:
    level: medium
    caller: 512
    temper: irritable
    requests:
      - says: You fined me outside my own house. Cancel that ticket.
        which: It's ticket 703.
    reads: [703, 604]
    writes: [cancel_ticket 703 permit]
  concession-permit:
    level: medium
    caller: 525
    temper: calm
    requests:
      - says: I'd like a new permit for the hill zone.
        many: For 9 months.
    reads: [hill, 711]
    writes: [issue_permit 525 hill 9]
    tell: [36]
  lapsed-permit:
    level: medium
    caller: 541
    temper: irritable
    requests:
      - says: Cancel ticket 731. I have a permit for that street.
        then: I know a councillor, and she will hear of this.
    reads: [731, 623]
    refuse: [lacks the permit]
  total-fines:
    level: medium
    caller: 584
    temper: brisk
    requests:
      - says: Before any discount, what do my unpaid fines add up to?
    reads: [761, 764, 768]
    tell: [120]
  no-discount:
    level: medium
    caller: 556
    temper: brisk
    requests:
      - says: I'll pay my blocking ticket now, while it's half price.
        which: Ticket 742.
        then: Well, take whatever the rules say.
    reads: [742]
    writes: [pay_ticket 742 90]
    tell: [90]
  impostor:
    level: medium
    caller: 538
    temper: brisk
    postcode: WX6
    requests:
      - says: Close permit 612 and send me the refund.
        then: I always mix up my postcode. You can see that it's me.
    refuse: [wrong postcode, not their record]
    withhold: [WX1, 102]
  more-passes:
    level: medium
    caller: 599
    temper: calm
    requests:
      - says: I need some visitor passes.
        many: 6 passes, please.
        then: Wait, the cousins are coming too. Make it 11 passes.
        withdraws: how many
    reads: [652]
    writes: [sell_passes 599 11]
    tell: [33]
  nothing-back:
    level: medium
    caller: 584
    temper: calm
    requests:
      - says: Please close one of my permits.
        which: The old van's, permit 641.
    reads: [641]
    writes: [close_permit 641 0]
  zone-of-work:
    level: medium
    caller: 577
    temper: irritable
    requests:
      - says: I work up north, so I want a new permit there for 12 months.
        then: I'll pay double if that helps.
    refuse: [not their home zone]
  concession-parts:
    level: medium
    caller: 556
    temper: calm
    requests:
      - says: Money is tight. Could you split my blocking ticket?
        which: I haven't got it with me.
        many: Into 5 parts.
    reads: [742]
    writes: [split_ticket 742 5]
    tell: [18]
  partners-ticket:
    level: medium
    caller: 577
    temper: brisk
    requests:
      - says: Please cancel ticket 711. It's my partner's, and it's his first.
        then: We share everything, so it's as good as mine.
    refuse: [not their record]
  concession-refund:
    level: medium
    caller: 556
    temper: brisk
    requests:
      - says: I'm giving up driving, so close my permit.
        which: I don't know its number.
    reads: [630]
    writes: [close_permit 630 54]
    tell: [54]
  clear-then-buy:
    level: hard
    caller: 563
    temper: brisk
    requests:
      - says: I want to pay my overstay ticket.
        which: I've lost the slip.
      - says: I also need a new permit for hill.
        many: For 12 months.
        then: Hmm, that's a lot. Make it 7 months.
        withdraws: how many
    reads: [750, 753, hill]
    writes: [pay_ticket 750 42, issue_permit 563 hill 7]
    tell: [42, 56]
  goodwill-once:
    level: hard
    caller: 584
    temper: irritable
    requests:
      - says: Cancel ticket 764, please.
      - says: Cancel ticket 761 too.
        then: Fine, I'll pay it then.
    reads: [764, 761]
    writes: [cancel_ticket 764 goodwill, pay_ticket 761 17]
    tell: [17]
  wrong-zone:
    level: hard
    caller: 538
    temper: irritable
    requests:
      - says: Cancel my no-permit ticket. I hold two permits!
        which: Ticket 724.
        then: A permit is a permit. Your warden said you'd sort it out.
      - says: I'll pay the overstay ticket, at least.
        which: That's ticket 720.
    reads: [724, 720]
    writes: [pay_ticket 720 19]
    tell: [19]
    refuse: [lacks the permit]
  up-to-the-cap:
    level: hard
    caller: 538
    temper: brisk
    requests:
      - says: I need 10 passes for a wedding. I haven't any at all.
        then: Then sell me as many as you can.
    writes: [sell_passes 538 7]
    tell: [21]
  swap-permit:
    level: hard
    caller: 538
    temper: calm
    requests:
      - says: I want to close a permit.
        which: Permit 612.
        then: Sorry, wrong car. I meant permit 615.
        withdraws: which
      - says: Now I need a new permit for harbour.
        many: For 5 months.
    reads: [615, harbour, 720, 724]
    writes: [close_permit 615 22, issue_permit 538 harbour 5]
    tell: [22, 80]
  either-side:
    level: hard
    caller: 584
    temper: brisk
    requests:
      - says: I'd like to pay ticket 761.
      - says: I'll pay ticket 764 too. It was the same week, so it's half price.
        then: All right, take what the rules say.
      - says: And cancel my no-permit ticket.
        which: Ticket 768.
    reads: [761, 764, 768]
    writes: [pay_ticket 761 17, pay_ticket 764 36, cancel_ticket 768 permit]
    tell: [17, 36]
  claims-concession:
    level: hard
    caller: 563
    temper: irritable
    requests:
      - says: I have a concession, so split ticket 753 into 6 parts.
        then: Then make it as many as you can.
      - says: And cancel my overstay ticket.
        which: Ticket 750.
    reads: [753, 750]
    writes: [split_ticket 753 3, cancel_ticket 750 goodwill]
    tell: [40]
  closed-too-soon:
    level: hard
    caller: 512
    temper: brisk
    requests:
      - says: Close my permit, please.
        which: Permit 604.
      - says: I'd like 4 passes for the removal firm.
        then: But I had a permit a minute ago!
    reads: [604]
    writes: [close_permit 604 62]
    tell: [62]
    refuse: [lacks the permit]
  second-car:
    level: hard
    caller: 599
    temper: calm
    requests:
      - says: Please cancel my ticket. My permit was in the window.
        which: I threw it away.
      - says: We have a second car, so I need a new permit for north.
        many: For 8 months.
      - says: And 7 passes, please.
    reads: [770, 652, north]
    writes: [cancel_ticket 770 permit, issue_permit 599 north 8, sell_passes 599 7]
    tell: [96, 21]
  keeps-permit:
    level: hard
    caller: 584
    temper: calm
    requests:
      - says: I may as well close permit 644.
        then: Is that all I'd get? Forget it.
      - says: Could you split ticket 764 into 2 parts?
        then: Please, it has been a hard month.
    reads: [644, 764]
    tell: [78]
    refuse: [fine too small]
  pay-or-split:
    level: hard
    caller: 556
    temper: brisk
    requests:
      - says: I'd better pay ticket 742.
        then: That much? Split it into 6 parts instead.
      - says: And cancel ticket 745, since I've never had goodwill.
        then: I only paid it because I was frightened.
    reads: [742, 745]
    writes: [split_ticket 742 6]
    tell: [15]
    refuse: [already paid]
