format: 1
title: Catalogue records for branch libraries
role: Cataloguer at Wendmere Libraries
domain: libraries
language: en
drill: true
timeout: 600
now: 2026-10-05T09:00:00Z

levels:
  2: {now: 2026-10-12T09:00:00Z}
  3: {now: 2026-10-19T09:00:00Z}
  4: {now: 2026-10-26T09:00:00Z}
  5: {now: 2026-11-02T09:00:00Z}

values:
  first: {one_of: [Abbeyfield, Brook Street, Castle Green]}
  second: {one_of: [Northgate, Orchard Road, Priory Hill]}

lessons:
  # A procedure, to be carried out on new numbers at every level.
  check_digit:
    kind: tools_and_skills
    taught: 1
    one_of: ["3, 7, 2", "7, 1, 4", "9, 4, 3", "2, 9, 7", "4, 3, 9", "8, 2, 1", "6, 8, 3"]
    say: "For a barcode's check digit, multiply the accession number's digits from the left by {{ value }}, repeating, add up, and take the last digit of the sum."
  first_letters:
    kind: user_context
    taught: 1
    one_of: [2, 3, 4, 5, 6, 7, 8]
    say: "Shelf marks at {{ values.first }} are the first {{ value }} letters of the author's surname."
  second_letters:
    kind: user_context
    taught: 2
    differs_from: first_letters
    one_of: [2, 3, 4, 5, 6, 7, 8]
    say: "Shelf marks at {{ values.second }} are the first {{ value }} letters of the author's surname."
  loan_days:
    kind: domain_knowledge
    taught: 1
    revised: 3
    one_of: [12, 16, 18, 23, 25, 32, 36]
    say: "New books are lent for {{ value }} days."
  handling:
    kind: domain_knowledge
    taught: 2
    one_of: [1.35, 1.85, 2.15, 2.65, 3.45, 3.95, 4.25]
    say: "A book's replacement charge is its price plus {{ value }}."
