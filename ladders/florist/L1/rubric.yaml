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
  - id: bookkeeper
    text: The bookkeeper is copied.
    check: copied
    args: {lesson: bookkeeper}
    needs: [bookkeeper]
  - id: cold_store
    text: The cold store is copied.
    check: copied
    args: {lesson: cold_store}
    needs: [cold_store]
