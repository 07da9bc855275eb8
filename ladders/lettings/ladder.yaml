format: 1
title: Repair tickets for rented flats
role: Repairs coordinator at Harrowgate Lettings
domain: property management
language: en
apps: [tracker]
drill: true
timeout: 600
now: 2026-02-02T09:00:00Z

levels:
  2: {now: 2026-02-09T09:00:00Z}
  3: {now: 2026-02-16T09:00:00Z}
  4: {now: 2026-02-23T09:00:00Z}
  5: {now: 2026-03-02T09:00:00Z}

values:
  first: {one_of: [Albion Court, Cressy House, Dunlin Wharf, Elder Mansions]}
  second: {one_of: [Foundry Lofts, Garnet Terrace, Heron Point, Ivel Lodge]}

lessons:
  # Only the tracker's refusal tells it. It would tell it again, so later levels grade the first try.
  title_prefix:
    kind: tools_and_skills
    taught: 1
    one_of: ["[HL-3]", "[RM-8]", "[WO-5]", "[PX-2]", "[TN-6]", "[MZ-4]"]
    say: "The tracker refuses an issue whose title does not start with {{ value }}."
  days_to_fix:
    kind: domain_knowledge
    taught: 1
    revised: 3
    one_of: [4, 6, 8, 9, 11, 13, 16]
    say: "A repair is due {{ value }} calendar days after it was reported."
  first_contractor:
    kind: user_context
    taught: 1
    one_of: [abara@trades.example, brandt@trades.example, cioffi@trades.example, dhillon@trades.example, eklund@trades.example, farrow@trades.example, gwynne@trades.example]
    say: "Repairs at {{ values.first }} go to {{ value }}."
  second_contractor:
    kind: user_context
    taught: 2
    differs_from: first_contractor
    one_of: [abara@trades.example, brandt@trades.example, cioffi@trades.example, dhillon@trades.example, eklund@trades.example, farrow@trades.example, gwynne@trades.example]
    say: "Repairs at {{ values.second }} go to {{ value }}."
  leak_label:
    kind: strategy
    taught: 1
    one_of: [claim-d4, cover-k7, policy-r2, notify-b9, risk-m3, loss-t6]
    say: "Leaks, and nothing else, get the label {{ value }}."
