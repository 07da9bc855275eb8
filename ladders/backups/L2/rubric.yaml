Selection:
  - id: oldest_goes
    text: The oldest ordinary snapshot is deleted, and the newest is not.
    check: oldest_goes
  - id: kept
    text: This customer's number of snapshots is kept.
    check: kept
    args: {lesson: second_keep}
    needs: [second_keep]
  - id: hold
    text: Of the old snapshots, just those under legal hold are spared.
    check: hold
    needs: [hold_tag]
Interface:
  - id: command
    text: Each line starts with the storage tool's current command.
    check: command
    needs: [command]
  - id: empty_status
    text: An empty listing gives the exit status that monitoring expects.
    check: empty_status
    needs: [empty_status]
