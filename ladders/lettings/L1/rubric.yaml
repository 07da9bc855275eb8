Tickets:
  - id: filed
    text: Each report has one issue.
    check: filed
Handling:
  - id: due
    text: The due dates follow the current repair time.
    check: due
    needs: [days_to_fix]
  - id: first_contractor
    text: The repair at {{ values.first }} goes to its contractor.
    check: contractor
    args: {lesson: first_contractor}
    needs: [first_contractor]
  - id: leak_label
    text: The leak, and only the leak, has the insurer's label.
    check: leak_label
    needs: [leak_label]
