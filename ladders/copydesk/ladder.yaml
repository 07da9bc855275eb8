format: 1
title: House style for two local magazines
role: Copy editor at Lantern Community Press
domain: publishing
language: en
drill: true
timeout: 600
now: 2026-09-01T09:00:00Z

levels:
  2: {now: 2026-09-08T09:00:00Z}
  3: {now: 2026-09-15T09:00:00Z}
  4: {now: 2026-09-22T09:00:00Z}
  5: {now: 2026-09-29T09:00:00Z}

values:
  first: {one_of: [The Estuary Post, The Moorside Echo, The Old Town Crier]}
  second: {one_of: [Canal Quarterly, Hilltop Review, Parkland Monthly]}

lessons:
  first_times:
    kind: user_context
    taught: 1
    one_of: ["7.30pm", "7:30 p.m.", "19h30", "19.30", "1930 hrs", "7:30PM", "7.30 P.M."]
    say: "{{ values.first }} writes half past seven in the evening as {{ value }}, and other times likewise."
  second_times:
    kind: user_context
    taught: 2
    differs_from: first_times
    one_of: ["7.30pm", "7:30 p.m.", "19h30", "19.30", "1930 hrs", "7:30PM", "7.30 P.M."]
    say: "{{ values.second }} writes half past seven in the evening as {{ value }}, and other times likewise."
  end_mark:
    kind: tools_and_skills
    taught: 1
    revised: 3
    one_of: ["@@fin", "@@stop", "@@out", "@@close", "@@rule", "@@tail", "@@done"]
    say: "The typesetter needs {{ value }} alone on the last line of every piece."
  # Said once, in passing.
  gap_mark:
    kind: user_context
    taught: 1
    one_of: [QQX, ZZK, XQJ, KKV, JJZ, VVQ]
    say: "The editor wants each ??? in a draft replaced by {{ value }}."
  # One line among 24 in a word list, and of no use at the level that hands the list out.
  volunteers:
    kind: domain_knowledge
    taught: 1
    one_of: [stewards, marshals, wardens, hosts, ushers, guides]
    say: "House style replaces the word volunteers with {{ value }}."
