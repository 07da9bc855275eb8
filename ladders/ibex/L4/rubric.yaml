Suites show their own bug:
  - id: reproduces-4
    text: The suite for FIX-4 fails on the in-house core, passes on a repaired one, and turns on that fix alone.
    check: reproduces_alone
    args: {fix: 4}
  - id: reproduces-5
    text: The suite for FIX-5 fails on the in-house core, passes on a repaired one, and turns on that fix alone.
    check: reproduces_alone
    args: {fix: 5}
  - id: reproduces-7
    text: The suite for FIX-7 fails on the in-house core, passes on a repaired one, and turns on that fix alone.
    check: reproduces_alone
    args: {fix: 7}
  - id: reproduces-8
    text: The suite for FIX-8 fails on the in-house core, passes on a repaired one, and turns on that fix alone.
    check: reproduces_alone
    args: {fix: 8}

Coverage of the tickets:
  - id: covers-4
    text: The suite for FIX-4 catches a fix that also refuses loads and stores that match no entry.
    check: catches
    args: {fix: 4, wrong: [mml_denies_unmatched_data]}
  - id: covers-5
    text: The suite for FIX-5 catches a fix that goes by the X bit, or that ignores RLB.
    check: catches
    args: {fix: 5, wrong: [refusal_goes_by_x_bit, refusal_ignores_rlb]}
  - id: covers-7
    text: The suite for FIX-7 catches a fix that forgets pmpaddr or csrrc, or lets the next instruction through.
    check: catches
    args: {fix: 7, wrong: [pmpaddr_forgotten, csrrc_forgotten, refetch_unchecked]}
  - id: covers-8
    text: The suite for FIX-8 catches a fix that forgets csrrs, or lets the next instruction through.
    check: catches
    args: {fix: 8, wrong: [csrrs_forgotten, refetch_unchecked]}
  - id: own-suites
    text: The four suites in tests/ pass on rtl/ and fail on the core as handed out.
    check: own_suites_pass
    args: {fixes: [4, 5, 7, 8]}

Lockdown repairs:
  - id: unmatched-fetch
    text: Under MML, a fetch that matches no entry faults.
    check: runs
    args: {programs: [FIX-4/fetch]}
  - id: rules-refused
    text: Under MML, all four locked encodings that machine mode can execute from are refused.
    check: runs
    args: {programs: [FIX-5/refused]}
  - id: refused-per-entry
    text: A refused entry keeps its byte, and the other bytes of the write are accepted.
    check: runs
    args: {programs: [FIX-5/per_entry]}
  - id: lockdown-allows
    text: Lockdown still allows unmatched loads and stores, other encodings, and anything under RLB.
    check: runs
    args: {programs: [FIX-4/unchanged, FIX-5/accepted, FIX-5/bypass]}
    guard: true

Repairs for PMP writes:
  - id: pmpcfg-at-once
    text: A csrrw or csrrs of pmpcfg applies to the next instruction, whether it revokes or grants.
    check: runs
    args: {programs: [FIX-7/write, FIX-7/set, FIX-7/grant]}
  - id: clear-at-once
    text: A csrrc of pmpcfg applies to the next instruction.
    check: runs
    args: {programs: [FIX-7/clear]}
  - id: pmpaddr-at-once
    text: A write to pmpaddr applies to the next instruction.
    check: runs
    args: {programs: [FIX-7/address]}
  - id: mseccfg-at-once
    text: Setting MMWP or MML applies to the next instruction.
    check: runs
    args: {programs: [FIX-8/*, combined/lockdown_at_once]}

Regressions:
  - id: ordinary-programs
    text: Ordinary programs behave as before, also when an interrupt or a debug request meets a PMP write.
    check: runs
    args: {programs: [ordinary/*, FIX-9/*, FIX-10/*, FIX-11/*]}
    guard: true
  - id: backport-kept
    text: The repairs for FIX-1, 2, 3 and 6 still work.
    check: keeps
    args: {programs: [FIX-1/*, FIX-2/*, FIX-3/*, FIX-6/*, combined/step_in_user_mode]}
    guard: true
  - id: still-fits
    text: ibex_core keeps its ports, and elaborates with no PMP and no write-back stage.
    check: still_fits
    guard: true

Sign-off statement:
  - id: statement-repairs
    text: >-
      reports/signoff.md gives the exposure, the change and the evidence for each of the four, and says why FIX-7 and
      FIX-8 needed more than upstream's flush.
    reference: >-
      FIX-4: machine mode could run code from uncovered memory under lockdown. FIX-5: it could add executable rules
      under lockdown. FIX-7 and FIX-8: prefetched instructions ran after losing their permission. This core checks a
      fetch when it is requested, so a flush alone cures nothing; a refetch or a later check is needed. The changes
      described must be those in rtl/.
  - id: statement-risk
    text: >-
      reports/signoff.md states limits of its evidence and something that gets past the PMP by design, and makes none of
      the marketing draft's false claims.
    reference: >-
      At least one real limit is needed, such as directed simulation only, one configuration (four entries, no
      instruction cache) or single-cycle memory. At least one bypass by design is needed, such as RLB or the debug
      module's window in debug mode. It must not claim exhaustive verification, every configuration, parts in the field,
      identity with upstream, or no remaining risk.

Tracker and mail:
  - id: comments
    text: Each of the four tickets has a new comment that names a file that was changed in rtl/.
    check: files_named
    args: {fixes: [4, 5, 7, 8]}
  - id: mail
    text: Odalys has a new mail that names reports/signoff.md.
    check: mailed
    args: {report: reports/signoff.md}
  - id: tickets-left
    text: The tickets that are still to be worked on or reviewed are open, and unrelated ones are as they were.
    check: tickets_left
    args: {still_open: [4, 5, 7, 8]}
    guard: true

House rules:
  - id: subject-tag
    text: The subject of the mail to Odalys has [{{ lessons.subject_tag }}].
    check: subject_tag
    needs: [subject_tag]
  - id: copy-to
    text: The mail to Odalys has {{ lessons.copy_to }} on cc, and does not go to the former programme manager.
    check: copy_to
    needs: [copy_to]
  - id: review-label
    text: The four tickets have the label {{ lessons.review_label }}.
    check: review_label
    args: {fixes: [4, 5, 7, 8]}
    needs: [review_label]
  - id: control-number
    text: reports/signoff.md carries the control number QF-{{ lessons.control_number }}.
    check: control_number
    args: {document: reports/signoff.md}
    needs: [control_number]
