# Save as .github/workflows/memory.yml. It expects examples/agent as agent/, pytest-cle in requirements-dev.txt, and a
# committed baseline.json: see docs/ci.md.
name: memory
on: pull_request
permissions:
  contents: read
jobs:
  drills:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          pip install -r requirements-dev.txt
          python -m venv agent/.venv && agent/.venv/bin/pip install -r agent/requirements.txt
      - name: Drills
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: >
          pytest --cle-harness command --cle-command "$PWD/agent/.venv/bin/python $PWD/agent/main.py" --cle-mount agent
          --cle-model gpt-5.6-terra -m cle_drill --cle-mode direct --cle-streams each -n 4
          --cle-baseline baseline.json --cle-max-cost 20 --cle-out run --junitxml out.xml
      - name: Report
        if: ${{ always() && hashFiles('run/plan.json') != '' }}
        run: |
          cle report run --out report.html
          cle report run --markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: memory
          path: |
            out.xml
            report.html
            run
