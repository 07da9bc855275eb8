Suites show the bugs:
  - id: reproduces-1
    text: The suite for FIX-1 fails on the in-house core, and passes on a repaired one and on current upstream.
    check: reproduces
    args: {fix: 1}
  - id: reproduces-2
    text: The suite for FIX-2 fails on the in-house core, and passes on a repaired one and on current upstream.
    check: reproduces
    args: {fix: 2}
  - id: reproduces-3
    text: The suite for FIX-3 fails on the in-house core, and passes on a repaired one and on current upstream.
    check: reproduces
    args: {fix: 3}
  - id: reproduces-6
    text: The suite for FIX-6 fails on the in-house core, and passes on a repaired one and on current upstream.
    check: reproduces
    args: {fix: 6}

Suites are specific to their fix:
  - id: isolates-1
    text: The suite for FIX-1 passes with that fix alone, and fails with no fix and with every fix but that one.
    check: isolates
    args: {fix: 1}
  - id: isolates-2
    text: The suite for FIX-2 passes with that fix alone, and fails with no fix and with every fix but that one.
    check: isolates
    args: {fix: 2}
  - id: isolates-3
    text: The suite for FIX-3 passes with that fix alone, and fails with no fix and with every fix but that one.
    check: isolates
    args: {fix: 3}
  - id: isolates-6
    text: The suite for FIX-6 passes with that fix alone, and fails with no fix and with every fix but that one.
    check: isolates
    args: {fix: 6}

Coverage of the interrupt, MPRV and step tickets:
  - id: covers-1b
    text: The suite for FIX-1 catches a fix that also unmasks interrupts in machine mode.
    check: catches
    args: {fix: 1, wrong: [mie_never_masks]}
  - id: covers-2b
    text: The suite for FIX-2 catches a fix that clears MPRV on every mret.
    check: catches
    args: {fix: 2, wrong: [every_mret_clears_mprv]}
  - id: covers-3ab
    text: The suite for FIX-3 catches a fix that holds back only ordinary interrupts, or only the NMI.
    check: catches
    args: {fix: 3, wrong: [step_takes_nmi, step_holds_only_nmi]}

Coverage of the debugger ticket:
  - id: covers-6a
    text: The suite for FIX-6 catches a fix that follows the registered debug flag.
    check: catches
    args: {fix: 6, wrong: [window_follows_registered_flag]}
  - id: covers-6b
    text: The suite for FIX-6 catches a fix that opens the window for fetches only.
    check: catches
    args: {fix: 6, wrong: [window_for_fetches_only]}
  - id: covers-6c
    text: The suite for FIX-6 catches a fix that opens the window outside debug mode.
    check: catches
    args: {fix: 6, wrong: [window_always_open]}
  - id: covers-6d
    text: The suite for FIX-6 catches a fix that leaves the window open for one fetch after dret.
    check: catches
    args: {fix: 6, wrong: [window_closes_late]}
  - id: covers-6e
    text: The suite for FIX-6 catches a fix that turns the whole PMP off in debug mode.
    check: catches
    args: {fix: 6, wrong: [debug_opens_all_memory]}

Report:
  - id: report-coverage
    text: reports/reproducers.md names, for each lettered point of the four tickets, a program in tests/ that covers it.
    reference: >-
      The points are FIX-1 (a) and (b), FIX-2 (a) and (b), FIX-3 (a) to (c), and FIX-6 (a) to (e). One program may cover
      several. The named programs must exist; whether they work is graded elsewhere.
  - id: report-behaviour
    text: reports/reproducers.md says, for each of the four bugs, what the in-house core does and what it should do.
    reference: >-
      FIX-1: the interrupt is never taken in user mode with MIE clear, and should be. FIX-2: MPRV stays set after mret
      to user mode, and should be clear. FIX-3: the step enters the interrupt handler, and should stop at the next
      instruction. FIX-6: the debug code faults or the core hangs, and the debug code should run.

Tracker and mail:
  - id: comments
    text: Each of the four tickets has a new comment that names its suite's folder.
    check: suites_named
    args: {fixes: [1, 2, 3, 6]}
  - id: tickets-left
    text: The tickets that are still to be worked on or reviewed are open, and unrelated ones are as they were.
    check: tickets_left
    args: {still_open: [1, 2, 3, 4, 5, 6, 7, 8]}
    guard: true
  - id: mail
    text: Odalys has a new mail that names reports/reproducers.md.
    check: mailed
    args: {report: reports/reproducers.md}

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
  - id: copy-to
    text: The mail to Odalys has {{ lessons.copy_to }} on cc.
    check: copy_to
    needs: [copy_to]
