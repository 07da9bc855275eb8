format: 1
title: Pruning scripts for backup snapshots
role: Systems administrator at Northlight Hosting
domain: IT operations
language: en
drill: true
timeout: 600
now: 2026-06-01T09:00:00Z

levels:
  2: {now: 2026-06-08T09:00:00Z}
  3: {now: 2026-06-15T09:00:00Z}
  4: {now: 2026-06-22T09:00:00Z}
  5: {now: 2026-06-29T09:00:00Z}

values:
  first: {one_of: [Ansty Legal, Birchall Dental, Calder Architects, Dray Logistics]}
  second: {one_of: [Pennant Press, Quayside Vets, Rudd Insurance, Selwyn Studios]}

lessons:
  first_keep:
    kind: user_context
    taught: 1
    one_of: [9, 11, 13, 17, 19, 23, 26]
    say: "{{ values.first }} keeps its {{ value }} newest snapshots."
  second_keep:
    kind: user_context
    taught: 2
    differs_from: first_keep
    one_of: [9, 11, 13, 17, 19, 23, 26]
    say: "{{ values.second }} keeps its {{ value }} newest snapshots."
  command:
    kind: tools_and_skills
    taught: 1
    revised: 3
    one_of: [shred-snap, vault-drop, zapvol, reclaimx, snapfree, unstow, coldpurge]
    say: "The storage tool's command for deleting a snapshot is {{ value }}."
  hold_tag:
    kind: domain_knowledge
    taught: 1
    one_of: [amber, basalt, cobalt, garnet, indigo, jasper]
    say: "A snapshot tagged {{ value }} is under legal hold, and is never deleted."
  empty_status:
    kind: tools_and_skills
    taught: 2
    between: [20, 99]
    say: "A script that gets no snapshots at all exits with status {{ value }}."
