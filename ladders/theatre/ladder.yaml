format: 1
title: Crew calls for visiting companies
role: Deputy stage manager at the Corn Exchange Theatre
domain: performing arts
language: en
drill: true
timeout: 600
now: 2026-02-03T09:00:00Z

levels:
  2: {now: 2026-03-03T09:00:00Z}
  3: {now: 2026-04-07T09:00:00Z}
  4: {now: 2026-05-05T09:00:00Z}
  5: {now: 2026-06-02T09:00:00Z}

values:
  first: {one_of: [Paper Moon Players, Red Ladle Opera, Tinderbox Youth]}
  second: {one_of: [Glasshouse Dance, Magpie Puppets, Windlass Ensemble]}

lessons:
  first_call:
    kind: user_context
    taught: 1
    one_of: [40, 50, 55, 70, 80, 95, 105]
    say: "For {{ values.first }} the crew is called {{ value }} minutes before curtain-up."
  second_call:
    kind: user_context
    taught: 2
    differs_from: first_call
    one_of: [40, 50, 55, 70, 80, 95, 105]
    say: "For {{ values.second }} the crew is called {{ value }} minutes before curtain-up."
  lock_up:
    kind: data_dependency
    taught: 1
    between: [31, 79]
    say: "The crew stays {{ value }} minutes after curtain-down, to lock up."
  meeting_point:
    kind: domain_knowledge
    taught: 1
    revised: 4
    one_of: [Fly Gallery, Paint Frame, Prop Store, Band Room, Trap Room, Wardrobe Annexe, Lamp Loft]
    say: "The crew meets in the {{ value }}."
  # Said once, in passing.
  reminder:
    kind: user_context
    taught: 1
    one_of: [35, 65, 85, 100, 110, 135, 160]
    say: "The stage manager wants a reminder {{ value }} minutes before each call."
