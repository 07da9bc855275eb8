Query:
  - id: total
    text: The query runs, and counts all orders.
    check: total
Codes:
  - id: refunded
    text: Refunds are counted by the right status.
    check: refunded
    needs: [refund_status]
  - id: from_customers
    text: The robot's orders are not counted as customers'.
    check: from_customers
    needs: [test_account]
Definitions:
  - id: large
    text: Large orders are counted from the current threshold.
    check: large
    needs: [large_order]
  - id: this_year
    text: The year to date starts with this shop's financial year.
    check: this_year
    args: {lesson: first_year}
    needs: [first_year]
