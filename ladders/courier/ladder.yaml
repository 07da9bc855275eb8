format: 1
title: Run sheets for a bakery's van
role: Van dispatcher at Pellow's Bakery
domain: logistics
language: en
drill: true
timeout: 600
now: 2026-04-07T09:00:00Z

levels:
  2: {now: 2026-04-09T09:00:00Z}
  3: {now: 2026-04-14T09:00:00Z}
  4: {now: 2026-04-16T09:00:00Z}
  5: {now: 2026-04-21T09:00:00Z}

values:
  first: {one_of: [Ashcombe University, Fenwold College, Kestrel Science Park]}
  second: {one_of: [St Orrin's Hospital, Larkhill Airfield, Teasel Business Park]}

borrows:
  supplier_number: bakery.supplier_number

lessons:
  stop_order:
    kind: strategy
    taught: 1
    one_of: [most crates first, fewest crates first, farthest first, nearest first, highest floor first, lowest floor first]
    say: "On every round, the stops go {{ value }}."
  departure:
    kind: user_context
    taught: 1
    revised: 3
    one_of: ["04:35", "04:50", "05:10", "05:25", "05:40", "05:55", "06:05"]
    say: "The van leaves at {{ value }}."
  first_gate:
    kind: domain_knowledge
    taught: 1
    between: [1100, 9899]
    say: "The gate code at {{ values.first }} is {{ value }}."
  second_gate:
    kind: domain_knowledge
    taught: 2
    differs_from: first_gate
    between: [1100, 9899]
    say: "The gate code at {{ values.second }} is {{ value }}."
  # The card goes on listing all seven, so it does not tell which one was withdrawn.
  withdrawn_check:
    kind: domain_knowledge
    taught: 2
    one_of: [tachograph, ramp, beacon, chiller, straps, dashcam, trolley]
    say: "The {{ value }} check on the van's card is withdrawn. The others still apply."
