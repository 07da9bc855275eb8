format: 1
title: Orders to flower growers
role: Buyer at Wren and Thistle Flowers
domain: retail
language: en
apps: [mail]
drill: true
timeout: 600
now: 2026-05-04T09:00:00Z

levels:
  2: {now: 2026-05-07T09:00:00Z}
  3: {now: 2026-05-11T09:00:00Z}
  4: {now: 2026-05-14T09:00:00Z}
  5: {now: 2026-05-18T09:00:00Z}

values:
  first: {one_of: [Bramley, Colworth, Dellacre, Eastmoor]}
  second: {one_of: [Penhale, Rosudgeon, Sandry, Trevarno]}

lessons:
  # Only the server's refusal at level 1 tells it. Later the server says nothing.
  subject_tag:
    kind: tools_and_skills
    taught: 1
    one_of: [WT-4471, WT-2093, WT-8156, WT-6328, WT-7740, WT-3615]
    say: "Our mail server passes only mail with {{ value }} in its subject."
  first_bunch:
    kind: domain_knowledge
    taught: 1
    one_of: [6, 7, 8, 9, 14, 16, 18]
    say: "{{ values.first }} Nurseries sells in bunches of {{ value }} stems."
  second_bunch:
    kind: domain_knowledge
    taught: 2
    differs_from: first_bunch
    one_of: [6, 7, 8, 9, 14, 16, 18]
    say: "{{ values.second }} Farm sells in bunches of {{ value }} stems."
  # Level 3 withdraws the first of these two rules.
  bookkeeper:
    kind: user_context
    taught: 1
    one_of: [amara@company.example, bela@company.example, corin@company.example, dilys@company.example, emeka@company.example, freya@company.example]
    say: "Orders are copied to the bookkeeper, {{ value }}."
  cold_store:
    kind: user_context
    taught: 1
    one_of: [nuno@company.example, oona@company.example, pavel@company.example, quill@company.example, rhian@company.example, soren@company.example]
    say: "Orders are copied to the cold store, {{ value }}."
  drop_off:
    kind: user_context
    taught: 1
    revised: 4
    one_of: [Cobden Yard, Fuller Mews, Glover Lane, Hatter Row, Mercer Arch, Saddler Close, Tanner Passage]
    say: "Growers deliver to {{ value }}."
