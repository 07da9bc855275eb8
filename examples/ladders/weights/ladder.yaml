format: 1
title: Shipping weights
role: Warehouse clerk
domain: logistics
language: en
timeout: 600
lessons:
  unit: {kind: user_context, taught: 1, one_of: [g, kg, lb, oz, t], say: "The manager wants weights in {{ value }}."}
  tare:
    kind: domain_knowledge
    taught: 2
    revised: 4
    one_of: [18, 21, 23, 26, 29, 32]
    say: "An empty pallet weighs {{ value }} kg."
