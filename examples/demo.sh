#!/bin/sh
# A memory regression from start to end, with the reference harness, which needs no model and no key.
set -u
mkdir -p .cle && rm -rf .cle/demo && mkdir .cle/demo && cd .cle/demo || exit
drills="pytest -q --no-header --tb=no -rN --cle-harness reference -m cle_drill --cle-mode direct --cle-streams each -n 2"

printf '\n== 1. Run the drills with a sound memory, and record a baseline\n'
$drills --cle-out before && cle baseline before || exit

printf '\n== 2. Break the memory: it now keeps the old value when a rule changes. The gate should fail.\n'
$drills --cle-out after --cle-harness-option flaw=stale --cle-baseline baseline.json --junitxml out.xml
[ $? = 1 ] || { echo "The gate did not catch it." >&2; exit 1; }

printf '\n== 3. Write the report\n'
cle report before after >/dev/null || exit
echo "Open .cle/demo/report.html"
