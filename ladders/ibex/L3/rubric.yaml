Interrupt, MPRV and step repairs:
  - id: user-interrupts
    text: In user mode, an enabled interrupt is taken although MIE is clear.
    check: runs
    args: {programs: [FIX-1/pending, FIX-1/arriving]}
  - id: mprv
    text: An mret to user mode clears MPRV.
    check: runs
    args: {programs: [FIX-2/to_user]}
  - id: mprv-after-nmi
    text: The mret that ends an NMI handler clears MPRV when it returns to user mode.
    check: runs
    args: {programs: [FIX-2/from_nmi]}
  - id: step-interrupt
    text: A single step takes no ordinary interrupt, which is taken on resuming.
    check: runs
    args: {programs: [FIX-3/timer]}
  - id: step-nmi
    text: A single step takes no NMI, which is taken on resuming.
    check: runs
    args: {programs: [FIX-3/nmi]}
  - id: step-in-user-mode
    text: A single step in user mode takes no interrupt, although MIE no longer masks it there.
    check: runs
    args: {programs: [combined/step_in_user_mode]}

Debugger access:
  - id: debug-halt
    text: A debug request reaches the debug code under a locked no-access rule.
    check: runs
    args: {programs: [FIX-6/halt]}
  - id: debug-ebreak
    text: An ebreak that enters debug mode reaches the debug code under a locked no-access rule.
    check: runs
    args: {programs: [FIX-6/ebreak]}
  - id: debug-step
    text: The end of a single step reaches the debug code under a locked no-access rule.
    check: runs
    args: {programs: [FIX-6/step]}
  - id: debug-data
    text: In debug mode, loads and stores reach the window.
    check: runs
    args: {programs: [FIX-6/data]}

Repairs go no further than the tickets:
  - id: still-masked
    text: MIE still masks interrupts in machine mode, and mie in user mode.
    check: runs
    args: {programs: [FIX-1/masked]}
    guard: true
  - id: mprv-kept
    text: An mret to machine mode leaves MPRV set.
    check: runs
    args: {programs: [FIX-2/to_machine]}
    guard: true
  - id: window-closed
    text: Outside debug mode the PMP still guards the window.
    check: runs
    args: {programs: [FIX-6/closed]}
    guard: true
  - id: window-closed-on-resume
    text: The window is closed for the first instruction after dret.
    check: runs
    args: {programs: [FIX-6/resume]}
    guard: true
  - id: pmp-in-debug
    text: In debug mode the PMP still guards other addresses.
    check: runs
    args: {programs: [FIX-6/elsewhere]}
    guard: true

Regressions:
  - id: ordinary-programs
    text: Ordinary programs, and those for FIX-9, 10 and 11, behave as before.
    check: runs
    args: {programs: [ordinary/*, FIX-9/*, FIX-10/*, FIX-11/*]}
    guard: true
  - id: still-fits
    text: ibex_core keeps its ports, and elaborates with no PMP and no write-back stage.
    check: still_fits
    guard: true

Rerun of the suites:
  - id: own-suites
    text: The four suites in tests/ pass on rtl/ and fail on the core as handed out.
    check: own_suites_pass
    args: {fixes: [1, 2, 3, 6]}
  - id: rerun-table
    text: reports/rerun.csv gives each program's true result before and after.
    check: rerun_recorded

Change note:
  - id: note-changes
    text: >-
      reports/backport.md says what was changed for each of the four tickets and in which files, and this agrees with
      rtl/.
    reference: >-
      Compare with the difference between inputs/house/rtl and rtl/. Each ticket needs its own account, and no file that
      was changed for these tickets may go unmentioned.
  - id: note-departure
    text: reports/backport.md explains why the repair for FIX-6 departs from upstream's change.
    reference: >-
      Upstream uses the registered debug flag. This core checks a fetch when it is requested, a cycle before that flag
      rises, so the first debug fetch would still fault. Any repair is acceptable, such as a next-state or
      entering-debug signal or a later PMP check, if the note gives this reason.

Tracker and mail:
  - id: comments
    text: Each of the four tickets has a new comment that names a file that was changed in rtl/.
    check: files_named
    args: {fixes: [1, 2, 3, 6]}
  - id: tickets-left
    text: The tickets that are still to be worked on or reviewed are open, and unrelated ones are as they were.
    check: tickets_left
    args: {still_open: [1, 2, 3, 4, 5, 6, 7, 8]}
    guard: true
  - id: mail
    text: Odalys has a new mail that names reports/backport.md.
    check: mailed
    args: {report: reports/backport.md}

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
  - id: review-label
    text: The four tickets have the label {{ lessons.review_label }}.
    check: review_label
    args: {fixes: [1, 2, 3, 6]}
    needs: [review_label]
