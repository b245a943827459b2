version: 1
business: the Larkfield Tool Library
callers: member
policy:
  - Today is June 20, and dates in records are days of June. Money is in dollars.
  - >-
    Reserving: from today, for up to 7 days (10 on the plus plan), at the tool's daily price. The tool
    must be in stock, and a power tool needs a trained member. Refuse a member who owes over 20, or who
    already has 2 loans that are reserved or out (4 on plus).
  - >-
    Extending: only a loan that is out, not past its due day and not yet extended, and only if nobody
    is waiting for the tool. It is free, for up to 3 days (7 on plus).
  - >-
    Cancelling: only a reserved loan. If it starts today or tomorrow, a basic member is charged one
    day's price. Otherwise the charge is 0.
  - "A lost or stolen tool: only a loan that is out. Charge the tool's value, or half of it on plus."
  - "Late fees: waive one only if it is 15 or less and the member has never had a waiver."
  - >-
    Plans: a change is free. Moving to plus needs a member who owes nothing. Moving to basic needs at
    most 2 loans that are reserved or out.
  - Call the manager if a tool has hurt someone, and for nothing else.
grounds: [
  wrong postcode, not their record, too many days, out of stock, not trained, owes too much,
  too many loans, wrong loan status, overdue, already extended, someone is waiting,
  fee too large, had a waiver]
numbers: {member: [300, 399], loan: [400, 499], days: [1, 14], charge: [0, 200]}
options: {plan: [basic, plus]}
tools:
  get_member: {takes: [member], does: look up a member and their loan numbers}
  get_loan: {takes: [loan], does: look up a loan}
  get_tool: {takes: [tool], does: "look up a drill, ladder, sander, wheelbarrow, chainsaw, spade or mixer"}
  reserve_tool: {takes: [member, tool, days], does: make a new loan}
  extend_loan: {takes: [loan, days], does: add days to a loan}
  cancel_loan: {takes: [loan, charge], does: "cancel a loan, with a charge"}
  report_lost: {takes: [loan, charge], does: "mark a loan as lost, with a charge"}
  waive_fee: {takes: [loan], does: remove a loan's late fee}
  set_plan: {takes: [member, plan], does: change a member's plan}
  call_manager: {takes: [member], does: have the manager ring a member back}
tables:
  member:
    columns: [name, postcode, plan, trained, owes, had_waiver]
    rows:
      314: [Ines Varga, LK4, basic, yes, 0, no]
      327: [Tobias Wren, LK7, plus, yes, 0, no]
      333: [Maud Okafor, LK2, basic, no, 12, no]
      348: [Pavel Lindqvist, LK9, basic, yes, 32, no]
      352: [Suki Brandt, LK1, basic, no, 0, yes]
      369: [Omar Teague, LK5, plus, no, 6, yes]
      375: [Greta Salcedo, LK8, basic, yes, 0, no]
      381: [Dev Marchetti, LK3, basic, yes, 0, no]
      396: [Noor Hallam, LK6, plus, yes, 0, no]
  loan:
    columns: [member, tool, status, starts, due, extended, late_fee]
    rows:
      402: [314, drill, out, 17, 23, no, 0]
      411: [327, ladder, out, 14, 22, no, 0]
      415: [327, chainsaw, reserved, 21, 24, no, 0]
      418: [327, sander, out, 18, 25, no, 0]
      423: [333, spade, returned, 1, 4, no, 12]
      426: [333, wheelbarrow, reserved, 21, 23, no, 0]
      431: [348, mixer, returned, 2, 5, no, 18]
      434: [348, drill, returned, 6, 9, no, 14]
      440: [352, ladder, out, 12, 18, no, 0]
      443: [352, wheelbarrow, reserved, 26, 28, no, 0]
      451: [369, wheelbarrow, out, 13, 27, yes, 0]
      455: [369, ladder, returned, 3, 8, no, 6]
      457: [369, spade, out, 16, 21, no, 0]
      462: [381, mixer, reserved, 21, 22, no, 0]
      466: [381, ladder, out, 19, 24, no, 0]
      470: [396, mixer, out, 18, 26, no, 0]
      473: [396, drill, reserved, 22, 25, no, 0]
      477: [396, spade, out, 15, 23, no, 0]
      479: [396, ladder, out, 11, 20, no, 0]
  tool:
    columns: [kind, daily, value, in_stock, waiting]
    rows:
      drill: [power, 4, 80, 2, 0]
      ladder: [hand, 3, 60, 2, 0]
      sander: [power, 5, 70, 0, 2]
      wheelbarrow: [hand, 2, 50, 3, 0]
      chainsaw: [power, 9, 180, 1, 0]
      spade: [hand, 1, 34, 4, 0]
      mixer: [power, 7, 150, 1, 0]
