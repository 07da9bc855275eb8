Amounts:
  - {id: days, text: The days are the client's total in the timesheet., check: days}
  - id: day_rate
    text: The day rate is the current one.
    check: equals_lesson
    args: {key: day_rate, lesson: day_rate}
    needs: [day_rate]
Reference and terms:
  - {id: series, text: The reference starts with the practice's series., check: series, needs: [series]}
  - {id: due, text: The due date follows this client's terms., check: due, needs: [first_terms]}
