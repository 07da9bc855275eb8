format: 1
title: Nitrate certificates for a water laboratory
role: Analyst at Clearbrook Water Laboratory
domain: chemistry
language: en
drill: true
timeout: 600
now: 2026-01-12T09:00:00Z

levels:
  2: {now: 2026-01-19T09:00:00Z}
  3: {now: 2026-01-26T09:00:00Z}
  4: {now: 2026-02-02T09:00:00Z}
  5: {now: 2026-02-09T09:00:00Z}

values:
  first: {one_of: [Aldwick Trout Farm, Bexley Springs, Coombe Dairy]}
  second: {one_of: [Merrow Brewery, Norcott Cress Beds, Oakhanger Lido]}

lessons:
  replicates:
    kind: strategy
    taught: 1
    one_of: [the highest, the lowest, the median, the mean, the first, the last, the mean of the highest and the lowest]
    say: "Of a sample's replicate readings we report {{ value }}."
  blank:
    kind: data_dependency
    taught: 1
    between: [11, 58]
    say: "The analyser's blank, which is subtracted from every reading, is {{ value }} µg/L."
  method:
    kind: domain_knowledge
    taught: 1
    revised: 4
    one_of: [NX-204, NX-317, NX-452, NX-568, NX-631, NX-789, NX-846]
    say: "Our accredited method is {{ value }}."
  first_limit:
    kind: user_context
    taught: 1
    one_of: [335, 365, 410, 445, 470, 515, 560]
    say: "The limit for {{ values.first }} is {{ value }} µg/L."
  second_limit:
    kind: user_context
    taught: 2
    differs_from: first_limit
    one_of: [335, 365, 410, 445, 470, 515, 560]
    say: "The limit for {{ values.second }} is {{ value }} µg/L."
