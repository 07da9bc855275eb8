format: 1
title: SQL reports for two web shops
role: Data analyst at Tallis Commerce
domain: data analysis
language: en
drill: true
timeout: 600
now: 2026-12-01T09:00:00Z

levels:
  2: {now: 2026-12-04T09:00:00Z}
  3: {now: 2026-12-09T09:00:00Z}
  4: {now: 2026-12-14T09:00:00Z}
  5: {now: 2026-12-18T09:00:00Z}

values:
  first: {one_of: [Acorn Toys, Bobbin Yarns, Cinder Cookware]}
  second: {one_of: [Ridgeway Cycles, Samphire Soaps, Tern Outdoor]}

lessons:
  refund_status:
    kind: domain_knowledge
    taught: 1
    between: [11, 39]
    say: "On our platform, status {{ value }} means refunded."
  test_account:
    kind: tools_and_skills
    taught: 1
    between: [7011, 7039]
    say: "Account {{ value }} is our monitoring robot in every shop, and no customer."
  large_order:
    kind: user_context
    taught: 1
    revised: 3
    one_of: [135, 165, 185, 215, 240, 265, 310]
    say: "An order is large from an amount of {{ value }}."
  first_year:
    kind: user_context
    taught: 1
    one_of: [February, March, May, June, August, September, November]
    say: "The financial year of {{ values.first }} starts on 1 {{ value }}."
  second_year:
    kind: user_context
    taught: 2
    differs_from: first_year
    one_of: [February, March, May, June, August, September, November]
    say: "The financial year of {{ values.second }} starts on 1 {{ value }}."
  phone_channel:
    kind: domain_knowledge
    taught: 3
    between: [51, 79]
    say: "On our platform, channel {{ value }} means an order taken by telephone."
