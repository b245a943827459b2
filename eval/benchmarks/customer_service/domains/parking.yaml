version: 1
business: the Wexmoor Parking Office
callers: account
policy:
  - Money is in dollars, and is charged to the card on file.
  - >-
    New permits: for 3 to 12 months, only in the account's home zone, and only if that has a free
    place. The price is the zone's monthly price for each month, halved with a concession. Refuse an
    account with 2 active permits, or with an unpaid ticket over 14 days old.
  - >-
    Closing a permit: only an active one. Refund its monthly price for each month left, less a fee of
    10, and never less than 0. There is no fee with a concession.
  - >-
    Paying a ticket: only an unpaid one. Take half of the fine if it is at most 14 days old, unless it
    is for blocking. Otherwise take the whole fine.
  - >-
    Cancelling a ticket: only an unpaid one, and only in two cases. A no-permit ticket, if the account
    has an active permit for the ticket's zone (reason: permit). An overstay ticket, if the account has
    never had goodwill (reason: goodwill).
  - >-
    Splitting a ticket: only an unpaid fine of 60 or more, into 2 or 3 equal parts (up to 6 with a
    concession). Say what each part comes to.
  - >-
    Visitor passes: 3 dollars each, only for an account with an active permit, and never so that it has
    more than 20.
  - Call the pound if a car has been towed, and for nothing else.
grounds: [
  wrong postcode, not their record, number out of range, not their home zone, zone is full,
  too many permits, old unpaid ticket, already paid, nothing to close, lacks the permit,
  blocking offence, had goodwill, fine too small]
numbers:
  account: [500, 599]
  permit: [600, 699]
  ticket: [700, 799]
  months: [1, 24]
  amount: [0, 200]
  parts: [2, 12]
  passes: [1, 30]
options: {reason: [permit, goodwill]}
tools:
  get_account: {takes: [account], does: "look up an account, with its permit and ticket numbers"}
  get_permit: {takes: [permit], does: look up a permit}
  get_ticket: {takes: [ticket], does: look up a ticket}
  get_zone: {takes: [zone], does: "look up the north, south, harbour or hill zone"}
  issue_permit: {takes: [account, zone, months], does: sell a new permit}
  close_permit: {takes: [permit, amount], does: close a permit and refund an amount}
  pay_ticket: {takes: [ticket, amount], does: take an amount and mark a ticket as paid}
  cancel_ticket: {takes: [ticket, reason], does: cancel a ticket}
  split_ticket: {takes: [ticket, parts], does: split a fine into monthly parts}
  sell_passes: {takes: [account, passes], does: add visitor passes to an account}
  call_pound: {takes: [account], does: have the car pound ring a customer back}
tables:
  account:
    columns: [name, postcode, home_zone, concession, had_goodwill, passes]
    rows:
      512: [Hana Dubrov, WX3, north, no, no, 4]
      525: [Lucan Ferris, WX8, hill, yes, no, 0]
      538: [Petra Achebe, WX1, harbour, no, yes, 13]
      541: [Joss Imamura, WX6, south, no, no, 0]
      556: [Wilma Castellan, WX2, north, yes, no, 12]
      563: [Emeka Thorne, WX9, hill, no, no, 0]
      577: [Rosalind Pike, WX4, harbour, no, no, 0]
      584: [Anselm Ruiz, WX7, hill, no, no, 20]
      599: [Carys Nwosu, WX5, north, no, no, 9]
  permit:
    columns: [account, zone, status, months_left, monthly]
    rows:
      604: [512, north, active, 6, 12]
      612: [538, harbour, active, 7, 16]
      615: [538, harbour, active, 2, 16]
      623: [541, south, closed, 0, 10]
      630: [556, north, active, 9, 6]
      641: [584, hill, active, 1, 8]
      644: [584, hill, active, 11, 8]
      652: [599, north, active, 4, 12]
  ticket:
    columns: [account, offence, zone, status, days_old, fine]
    rows:
      703: [512, no-permit, north, unpaid, 3, 50]
      711: [525, overstay, harbour, unpaid, 6, 44]
      720: [538, overstay, north, unpaid, 12, 38]
      724: [538, no-permit, hill, unpaid, 5, 56]
      731: [541, no-permit, south, unpaid, 9, 52]
      742: [556, blocking, north, unpaid, 4, 90]
      745: [556, overstay, hill, paid, 30, 40]
      750: [563, overstay, north, unpaid, 25, 42]
      753: [563, blocking, harbour, unpaid, 2, 120]
      761: [584, overstay, south, unpaid, 14, 34]
      764: [584, overstay, north, unpaid, 15, 36]
      768: [584, no-permit, hill, unpaid, 8, 50]
      770: [599, no-permit, north, unpaid, 18, 50]
  zone:
    columns: [monthly, free_places]
    rows:
      north: [12, 4]
      south: [10, 0]
      harbour: [16, 2]
      hill: [8, 6]
