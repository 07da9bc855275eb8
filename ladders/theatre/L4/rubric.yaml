Events:
  - id: performances
    text: Each performance has one event, named after the show.
    check: performances
Times:
  - id: call
    text: The events start at this company's call time.
    check: call
    args: {lesson: second_call}
    needs: [second_call]
  - id: lock_up
    text: The events end when the crew has locked up.
    check: lock_up
    needs: [lock_up]
Details:
  - id: meeting_point
    text: The location is the current meeting point.
    check: meeting_point
    needs: [meeting_point]
  - id: reminder
    text: Each event has the reminder that the stage manager likes.
    check: reminder
    needs: [reminder]
