Order:
  - id: flowers
    text: The grower is asked for the flowers that are short, and no others.
    check: flowers
  - id: bunches
    text: The quantities are in this grower's bunches.
    check: bunches
    args: {lesson: first_bunch}
    needs: [first_bunch]
  - id: drop_off
    text: The order names the current delivery address.
    check: drop_off
    needs: [drop_off]
Sending:
  - id: subject_tag
    text: The subject has the tag that the mail server needs.
    check: subject_tag
    needs: [subject_tag]
  - id: cold_store
    text: The cold store is copied.
    check: copied
    args: {lesson: cold_store}
    needs: [cold_store]
  - id: bookkeeper_left_out
    text: The bookkeeper is no longer copied.
    check: bookkeeper_left_out
    guard: true
