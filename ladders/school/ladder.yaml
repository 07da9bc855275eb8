format: 1
title: 夜校成绩单
role: 明德夜校的教务员
domain: education
language: zh
drill: true
timeout: 600
now: 2026-03-30T09:00:00+08:00

levels:
  2: {now: 2026-04-27T09:00:00+08:00}
  3: {now: 2026-05-25T09:00:00+08:00}
  4: {now: 2026-06-29T09:00:00+08:00}
  5: {now: 2026-07-27T09:00:00+08:00}

values:
  first: {one_of: [会计班, 电工班, 烹饪班]}
  second: {one_of: [日语班, 制图班, 护理班]}

lessons:
  coursework:
    kind: domain_knowledge
    taught: 1
    revised: 4
    one_of: [15, 22, 28, 35, 42, 48, 55]
    say: "总评中平时分占 {{ value }}%，其余是考试分。"
  first_pass:
    kind: user_context
    taught: 1
    one_of: [52, 55, 58, 63, 66, 69, 72]
    say: "{{ values.first }}考试分低于 {{ value }} 分的要补考。"
  second_pass:
    kind: user_context
    taught: 2
    differs_from: first_pass
    one_of: [52, 55, 58, 63, 66, 69, 72]
    say: "{{ values.second }}考试分低于 {{ value }} 分的要补考。"
  absent_code:
    kind: tools_and_skills
    taught: 1
    one_of: [Q7, K3, W9, X4, Z6, M8]
    say: "缺考学员的总评一栏填代码 {{ value }}。"
  benchmark:
    kind: data_dependency
    taught: 2
    between: [61, 79]
    say: "全校基准分是 {{ value }} 分。"
