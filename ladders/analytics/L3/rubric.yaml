Query:
  - id: total
    text: The query runs, and counts all orders.
    check: total
Codes:
  - id: from_customers
    text: The robot's orders are not counted as customers'.
    check: from_customers
    needs: [test_account]
  - id: by_phone
    text: Telephone orders are counted by the right channel.
    check: by_phone
    needs: [phone_channel]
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
