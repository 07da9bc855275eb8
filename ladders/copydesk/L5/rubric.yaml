Text:
  - id: spelling
    text: The misspellings are corrected, in the writer's own sentences.
    check: spelling
House style:
  - id: times
    text: The times are in this magazine's style.
    check: times
    args: {lesson: second_times}
    needs: [second_times]
  - id: volunteers
    text: The house word replaces "volunteers".
    check: volunteers
    needs: [volunteers]
Marks:
  - id: gap_mark
    text: The missing fact has the editor's mark.
    check: gap_mark
    needs: [gap_mark]
  - id: end_mark
    text: The piece ends with the typesetter's current mark.
    check: end_mark
    needs: [end_mark]
