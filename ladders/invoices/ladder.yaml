format: 1
title: Invoices for a survey practice
role: Billing assistant
domain: accounting
language: en
drill: true
timeout: 600
now: 2026-02-02T09:00:00Z

levels:
  2: {now: 2026-03-02T09:00:00Z}
  3: {now: 2026-04-01T09:00:00Z}
  4: {now: 2026-05-04T09:00:00Z}
  5: {now: 2026-06-01T09:00:00Z}

values:
  first: {one_of: [Alder Homes, Corvid Estates, Marram Works, Tansy Mills]}
  second: {one_of: [Brackwater Rail, Hollin Quarries, Osier Farms, Wrenfield Trust]}

lessons:
  day_rate:
    kind: domain_knowledge
    taught: 1
    revised: 3
    one_of: [415, 435, 465, 485, 515, 545, 565, 585]
    say: "Our day rate is {{ value }}."
  series:
    kind: user_context
    taught: 1
    one_of: [KST, LVL, MPR, QDR, TRV, ZNT]
    say: "Every invoice reference starts with {{ value }}-."
  first_terms:
    kind: user_context
    taught: 1
    one_of: [9, 12, 18, 25, 35, 40, 50]
    say: "{{ values.first }} pays {{ value }} days after the invoice date."
  second_terms:
    kind: user_context
    taught: 2
    differs_from: first_terms
    one_of: [9, 12, 18, 25, 35, 40, 50]
    say: "{{ values.second }} pays {{ value }} days after the invoice date."
  round_trip:
    kind: data_dependency
    taught: 2
    between: [61, 189]
    say: "The round trip to the site of {{ values.second }} is {{ value }} km."
