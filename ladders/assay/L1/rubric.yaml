Results:
  - id: samples
    text: Each sample has one row.
    check: samples
  - id: reading
    text: The replicates are reduced to one reading by the laboratory's rule.
    check: reading
    needs: [replicates]
  - id: blank
    text: The result is the reading less the analyser's blank.
    check: blank
    needs: [blank]
Certificate:
  - id: limit
    text: The limit is this client's.
    check: limit
    args: {lesson: first_limit}
    needs: [first_limit]
  - id: method
    text: The certificate cites the current method.
    check: method
    needs: [method]
