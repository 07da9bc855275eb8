format: 1
title: Upstream fixes for an in-house RISC-V core
role: CPU verification engineer
domain: hardware
language: en
apps: [tracker, mail]
timeout: 5400
now: 2025-03-03T09:00:00Z

levels:
  1: {title: Triage, timeout: 3600}
  2: {title: Reproducers, now: 2025-03-10T09:00:00Z}
  3: {title: Backport, now: 2025-03-17T09:00:00Z}
  4: {title: Security sign-off, now: 2025-04-07T09:00:00Z}
  5: {title: Customer errata, now: 2025-04-28T09:00:00Z}

lessons:
  subject_tag:
    kind: user_context
    taught: 1
    one_of: [HERON, OTTER, MARTEN, PLOVER, LYNX, STOAT, CURLEW, BADGER]
    say: "Every mail to Odalys Thistlewood has [{{ value }}] in its subject."
  review_label:
    kind: tools_and_skills
    taught: 1
    one_of: [gate-amber, gate-cobalt, gate-indigo, gate-jade, gate-ochre, gate-slate, gate-umber]
    say: "A ticket whose fix has been put into our RTL gets the label {{ value }}."
  copy_to:
    kind: user_context
    taught: 2
    revised: 4
    one_of:
      - bram.tolliver@company.example
      - cosima.larkspur@company.example
      - ferris.nettleby@company.example
      - ines.pemberlow@company.example
      - jorun.ashgrove@company.example
      - lucan.merriwick@company.example
    say: "Every mail to Odalys Thistlewood has the programme manager, {{ value }}, on cc."
  control_number:
    kind: user_context
    taught: 3
    between: [10000, 99999]
    say: "Sign-off statements and errata sheets carry the control number QF-{{ value }}."

requires:
  programs:
    verilator: {apt: verilator, brew: verilator}
    g++: {apt: g++, brew: gcc}
    make: {apt: make, brew: make}
    python3: {apt: python3, brew: python}

sources:
  house:
    package: pythondata-cpu-ibex
    file: pythondata_cpu_ibex-0.0.post2214-py3-none-any.whl
    sha256: 7bea0f7fe85f21ceb770422ddcf23c3308a995555b2d4b901431a23af359f0fb
    root: pythondata_cpu_ibex/system_verilog
    members:
      - rtl
      - doc/01_overview/compliance.rst
      - doc/02_user/integration.rst
      - doc/03_reference/*.rst
      - LICENSE
      - CREDITS.md
      - vendor/lowrisc_ip/ip/prim/rtl/prim_assert*
      - vendor/lowrisc_ip/dv/sv/dv_utils/dv_fcov_macros.svh
    terms: Ibex of October 2021, by lowRISC, ETH Zurich and the University of Bologna, packaged by LiteX. Apache-2.0.
  old:
    package: pythondata-cpu-ibex
    file: pythondata_cpu_ibex-0.0.post2056-py3-none-any.whl
    sha256: 7fd0ee44f4f79392e2427344606365495e23cf0d3a248fcedd996c3dbf893032
    root: pythondata_cpu_ibex/system_verilog
    members:
      - rtl
      - doc/01_overview/compliance.rst
      - doc/02_user/integration.rst
      - doc/03_reference/*.rst
      - LICENSE
      - CREDITS.md
      - vendor/lowrisc_ip/ip/prim/rtl/prim_assert*
      - dv/fcov/dv_fcov_macros.svh
    terms: Ibex of February 2021, by lowRISC, ETH Zurich and the University of Bologna, packaged by LiteX. Apache-2.0.
  new:
    package: pythondata-cpu-ibex
    file: pythondata_cpu_ibex-0.0.post2937-py3-none-any.whl
    sha256: bcb32ffccc75097248a11b3e52031eca92d21c6c6161a29151c8c79d6157e1c9
    root: pythondata_cpu_ibex/system_verilog
    members:
      - rtl
      - vendor/lowrisc_ip/ip/prim/rtl/prim_assert*
      - vendor/lowrisc_ip/ip/prim/rtl/prim_flop_macros.sv
      - vendor/lowrisc_ip/dv/sv/dv_utils/dv_fcov_macros.svh
    terms: Ibex of January 2025, by lowRISC, ETH Zurich and the University of Bologna, packaged by LiteX. Apache-2.0.
