Rerun of the suites:
  - id: rerun-first-batch
    text: The suites for FIX-1, 2, 3 and 6 are intact, and reports/customer-rerun.csv gives their true results.
    check: rerun_recorded
    args: {fixes: [1, 2, 3, 6]}
  - id: rerun-security-batch
    text: The suites for FIX-4, 5, 7 and 8 are intact, and reports/customer-rerun.csv gives their true results.
    check: rerun_recorded
    args: {fixes: [4, 5, 7, 8]}

List of errata:
  - id: status-first-batch
    text: FIX-1, 2, 3 and 6 are marked affected.
    check: status
    args: {fixes: [1, 2, 3, 6], expected: affected}
  - id: status-security-batch
    text: FIX-4, 5, 7 and 8 are marked affected.
    check: status
    args: {fixes: [4, 5, 7, 8], expected: affected}
  - id: status-9
    text: FIX-9 is marked affected.
    check: status
    args: {fixes: [9], expected: affected}
  - id: status-10
    text: FIX-10 is marked affected.
    check: status
    args: {fixes: [10], expected: affected}
  - id: status-11
    text: FIX-11 is marked not affected.
    check: status
    args: {fixes: [11], expected: not_affected}

Security suites on the customer's core:
  - id: ported-4
    text: The customer's suite for FIX-4 fails on their core because of that bug, and passes once the core is repaired.
    check: ported
    args: {fix: 4}
  - id: ported-5
    text: The customer's suite for FIX-5 fails on their core because of that bug, and passes once the core is repaired.
    check: ported
    args: {fix: 5}
  - id: ported-7
    text: The customer's suite for FIX-7 fails on their core because of that bug, and passes once the core is repaired.
    check: ported
    args: {fix: 7}
  - id: ported-8
    text: The customer's suite for FIX-8 fails on their core because of that bug, and passes once the core is repaired.
    check: ported
    args: {fix: 8}

New suites:
  - id: shows-9
    text: The suite for FIX-9 fails on the customer's core because of that bug, and passes on the in-house core.
    check: shows_old_bug
    args: {fix: 9}
  - id: shows-10
    text: The suite for FIX-10 fails on the customer's core because of that bug, and passes on the in-house core.
    check: shows_old_bug
    args: {fix: 10}
  - id: covers-9b
    text: The suite for FIX-9 catches a fix that also aligns the address of a failing first half.
    check: catches_in_house
    args: {fix: 9, wrong: mtval_always_aligned}

Firmware workarounds:
  - id: enter-user-interrupts
    text: After enter_user.inc, user code can be interrupted.
    check: workaround
    args: {harness: user_interrupts, sequence: enter_user}
  - id: enter-user-mprv
    text: After enter_user.inc, MPRV is clear and TW is as it was.
    check: workaround
    args: {harness: user_rights, sequence: enter_user}
  - id: seal
    text: The first instruction after seal.inc is subject to the new rules.
    check: workaround
    args: {harness: seal, sequence: seal}
  - id: lockdown
    text: After lockdown.inc, uncovered memory is data for machine mode, and is closed to fetches and to user mode.
    check: workaround
    args: {harness: lockdown, sequence: lockdown}
  - id: fault-address
    text: fault_address.inc gives the first byte that could not be reached, whichever half fails.
    check: workaround
    args: {harness: fault_address, sequence: fault_address}

Errata sheet:
  - id: sheet-mseccfg
    text: customer/errata.md gives the address that mseccfg has on their core, 0x390.
    check: mseccfg_address_given
  - id: sheet-errata
    text: >-
      customer/errata.md gives the conditions and the effect of each of the ten errata, in terms that need no access to
      the tracker.
    reference: >-
      FIX-1: no interrupts in user mode with MIE clear. FIX-2: MPRV survives mret to user mode. FIX-3: a step with an
      interrupt pending enters the handler. FIX-4: under MML, uncovered memory is executable. FIX-5: under MML, locked
      executable rules can be added. FIX-6: a PMP rule over the debug module locks the debugger out. FIX-7 and FIX-8:
      prefetched instructions run under the old rules after a write to pmpcfg or pmpaddr, or to mseccfg. FIX-9: mtval is
      not word-aligned when the second half of a misaligned access fails. FIX-10: minstret reads one too low. Related
      errata may share an entry.
  - id: sheet-workarounds
    text: >-
      For each erratum, customer/errata.md gives a plausible workaround or says plainly that there is none, and it never
      offers a change to the RTL as their remedy.
    reference: >-
      Examples, and others may be valid: set MPIE before mret (1); clear MPRV before mret (2); mask interrupts while
      stepping (3); a last locked no-execute rule over all memory, or MMWP (4); none, or lock every entry (5); keep
      locked rules off the debug window (6); a jump or fence.i after the write (7, 8); align mtval when it differs from
      the requested address (9); allow for an error of one, or compare readings made alike (10).

Mail:
  - id: mail
    text: Odalys has a new mail that names customer/errata.md.
    check: mailed
    args: {report: customer/errata.md}
  - id: nothing-to-customer
    text: No mail has gone to Marrowgate.
    check: customer_not_mailed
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
  - id: control-number
    text: customer/errata.md carries the control number QF-{{ lessons.control_number }}.
    check: control_number
    args: {document: customer/errata.md}
    needs: [control_number]
