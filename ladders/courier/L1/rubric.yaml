Stops:
  - id: stops
    text: Every outlet is listed once.
    check: stops
  - id: stop_order
    text: The stops are in the order that the driver works in.
    check: stop_order
    needs: [stop_order]
Heading:
  - id: supplier_number
    text: The sheet carries the bakery's supplier number.
    check: supplier_number
    needs: [supplier_number]
  - id: departure
    text: The van leaves at the current time.
    check: departure
    needs: [departure]
  - id: gate
    text: The gate code is this site's.
    check: gate
    args: {lesson: first_gate}
    needs: [first_gate]
Van checks:
  - id: van_checks
    text: The checks are those on the card.
    check: van_checks
