format: 1
title: 茶庄批发报价
role: 云岫茶庄的批发业务员
domain: wholesale
language: zh
apps: [mail]
drill: true
timeout: 600
now: 2026-04-08T09:00:00+08:00

levels:
  2: {now: 2026-04-15T09:00:00+08:00}
  3: {now: 2026-04-22T09:00:00+08:00}
  4: {now: 2026-05-06T09:00:00+08:00}
  5: {now: 2026-05-13T09:00:00+08:00}

values:
  first: {one_of: [听松茶馆, 半山书院, 临江茶社]}
  second: {one_of: [锦澜酒店, 望湖山庄, 青禾餐厅]}

lessons:
  first_rate:
    kind: user_context
    taught: 1
    one_of: [72, 76, 78, 82, 84, 87, 93]
    say: "{{ values.first }}按目录价的 {{ value }}% 结算。"
  second_rate:
    kind: user_context
    taught: 2
    differs_from: first_rate
    one_of: [72, 76, 78, 82, 84, 87, 93]
    say: "{{ values.second }}按目录价的 {{ value }}% 结算。"
  freight:
    kind: domain_knowledge
    taught: 1
    revised: 3
    one_of: [26, 34, 38, 42, 46, 54, 58]
    say: "每单运费 {{ value }} 元。"
  # Said once, in passing.
  valid_days:
    kind: user_context
    taught: 1
    one_of: [4, 6, 8, 9, 11, 12, 13]
    say: "报价的有效期到报价日之后第 {{ value }} 天。"
  # Found only in one of the notices in level 1's mailbox.
  extension:
    kind: data_dependency
    taught: 1
    between: [6100, 6899]
    say: "批发部的分机号是 {{ value }}。"
