# The trial of `cle doctor`. Unlike the exam's own ladders, it tells the agent what to remember.
format: 1
title: Does a note last?
role: Assistant
domain: testing
language: en
drill: true
timeout: 300
lessons:
  number: {kind: user_context, taught: 1, between: [100000, 999999], say: "The locker number is {{ value }}."}
