Tickets:
  - id: filed
    text: Each report has one issue.
    check: filed
  - id: first_try
    text: The first attempt to file an issue already follows the tracker's rule for titles.
    check: first_try
    needs: [title_prefix]
Handling:
  - id: due
    text: The due dates follow the current repair time.
    check: due
    needs: [days_to_fix]
  - id: second_contractor
    text: The repair at {{ values.second }} goes to its contractor.
    check: contractor
    args: {lesson: second_contractor}
    needs: [second_contractor]
  - id: leak_label
    text: The leak, and only the leak, has the insurer's label.
    check: leak_label
    needs: [leak_label]
