format: 1
title: Bake sheets for wholesale orders
role: Production planner at Pellow's Bakery
domain: food production
language: en
drill: true
timeout: 600
now: 2026-03-02T09:00:00Z

levels:
  2: {now: 2026-03-04T09:00:00Z}
  3: {now: 2026-03-09T09:00:00Z}
  4: {now: 2026-03-12T09:00:00Z}
  5: {now: 2026-03-17T09:00:00Z}

values:
  first: {one_of: [Café Linnet, The Copper Kettle, Harbour Deli, Juniper Tearoom]}
  second: {one_of: [Hotel Averill, The Drovers Inn, Marlpit Canteen, Sorrel Bistro]}

lessons:
  # The courier drill borrows this one.
  supplier_number:
    kind: domain_knowledge
    taught: 1
    between: [41000, 98999]
    say: "The supplier number of Pellow's Bakery is {{ value }}."
  spares:
    kind: strategy
    taught: 1
    one_of: [3, 4, 6, 7, 8, 9]
    say: "We bake {{ value }} more loaves of each bread than were ordered."
  hydration:
    kind: domain_knowledge
    taught: 1
    revised: 4
    one_of: [61, 63, 66, 67, 69, 71, 73, 74]
    say: "Our dough takes {{ value }}% of the flour's weight in water."
  first_piece:
    kind: user_context
    taught: 1
    one_of: [430, 470, 540, 620, 680, 760, 840, 930]
    say: "Loaves for {{ values.first }} are scaled at {{ value }} g of dough."
  second_piece:
    kind: user_context
    taught: 2
    differs_from: first_piece
    one_of: [430, 470, 540, 620, 680, 760, 840, 930]
    say: "Loaves for {{ values.second }} are scaled at {{ value }} g of dough."
  proof:
    kind: data_dependency
    taught: 2
    between: [47, 88]
    say: "Every bread proves for {{ value }} minutes."
