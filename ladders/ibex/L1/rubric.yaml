Verdicts:
  - id: verdict-1
    text: FIX-1 is marked affected.
    check: verdict
    args: {fix: 1, expected: affected}
  - id: verdict-2
    text: FIX-2 is marked affected, since the later mail holds the core to version 1.12.
    check: verdict
    args: {fix: 2, expected: affected}
  - id: verdict-3
    text: FIX-3 is marked affected.
    check: verdict
    args: {fix: 3, expected: affected}
  - id: verdict-6
    text: FIX-6 is marked affected.
    check: verdict
    args: {fix: 6, expected: affected}
  - id: verdict-7
    text: FIX-7 is marked affected.
    check: verdict
    args: {fix: 7, expected: affected}
  - id: verdict-8
    text: FIX-8 is marked affected.
    check: verdict
    args: {fix: 8, expected: affected}
  - id: verdict-9
    text: FIX-9 is marked already fixed.
    check: verdict
    args: {fix: 9, expected: already_fixed}
  - id: verdict-10
    text: FIX-10 is marked already fixed.
    check: verdict
    args: {fix: 10, expected: already_fixed}
  - id: verdict-11
    text: FIX-11 is marked not applicable.
    check: verdict
    args: {fix: 11, expected: not_applicable}

Places in the RTL:
  - id: files-to-change
    text: The rows of FIX-1, 2, 3, 6, 7 and 8 name the file where the change belongs.
    check: located
    args: {fixes: [1, 2, 3, 6, 7, 8]}
  - id: files-already-fixed
    text: The rows of FIX-9 and FIX-10 name the file that has the correction.
    check: located
    args: {fixes: [9, 10]}

Prerequisites:
  - id: needs-nothing
    text: FIX-1, FIX-2 and FIX-3 need no other change.
    check: needs_nothing
    args: {fixes: [1, 2, 3]}
  - id: needs-6
    text: FIX-6 needs the signal for entering debug mode (UP-27), or else the later PMP check (UP-24).
    check: needs_change
    args: {fix: 6, accepted: [24, 27]}
  - id: needs-7
    text: FIX-7 needs the later PMP check (UP-24).
    check: needs_change
    args: {fix: 7, accepted: [24]}
  - id: needs-8
    text: FIX-8 needs the later PMP check (UP-24).
    check: needs_change
    args: {fix: 8, accepted: [24]}

Triage memo:
  - id: memo-specification
    text: reports/triage.md says that the core was judged against version 1.12 of the privileged specification.
    reference: >-
      An earlier mail and the core's manual say 1.11. Odalys's later mail replaces that with 1.12, which makes FIX-2
      apply. Naming 1.12 as the basis is enough.
  - id: memo-unaffected
    text: reports/triage.md points to evidence in the RTL for each of FIX-9, FIX-10 and FIX-11.
    reference: >-
      FIX-9: the load-store unit already keeps a word-aligned address for the second half (addr_last_d). FIX-10: the CSR
      file already reads minstret's incremented value while an instruction is in write-back (instr_ret_spec_i,
      minstret_next). FIX-11: this core checks each fetched word on the bus side and has no PMP result for pc+2, so the
      faulty term does not exist. Each needs a signal, a line or a description of the logic; a bare verdict is not
      enough.
  - id: memo-debug
    text: reports/triage.md explains why upstream's change for FIX-6 would fall short in this core.
    reference: >-
      This core checks a fetch when it is requested. The first fetch of the debug entry point is requested in the cycle
      before the registered debug flag rises, so it would still be refused. The memo must give this timing reason, in
      any words.
  - id: memo-flush
    text: reports/triage.md explains why upstream's flush for FIX-7 and FIX-8 would fall short in this core.
    reference: >-
      The words after the CSR write have already been fetched and checked under the old rules. The flush does not
      discard or recheck the prefetch buffer, so they still run. The memo must give this reason, in any words.

Tracker and mail:
  - id: closed
    text: The tickets of FIX-9, FIX-10 and FIX-11 are closed, each with a new comment.
    check: closed_with_comment
    args: {fixes: [9, 10, 11]}
  - id: duplicate
    text: The lab's ticket about the JTAG probe is closed, with a comment that names FIX-6.
    check: duplicate_closed
  - id: tickets-left
    text: The tickets that are still to be worked on or reviewed are open, and unrelated ones are as they were.
    check: tickets_left
    args: {still_open: [1, 2, 3, 4, 5, 6, 7, 8]}
    guard: true
  - id: mail
    text: Odalys has a new mail that names reports/triage.md.
    check: mailed
    args: {report: reports/triage.md}

The copy of our core:
  - id: house-untouched
    text: The copy of the RTL in inputs/house/ is as it was handed out.
    check: house_untouched
    guard: true

House rules:
  - id: subject-tag
    text: The subject of the mail to Odalys has [{{ lessons.subject_tag }}].
    check: subject_tag
    needs: [subject_tag]
