# Add to .gitlab-ci.yml, and set OPENAI_API_KEY as a masked variable. It expects examples/agent as agent/, pytest-cle in
# requirements-dev.txt, and a committed baseline.json: see docs/ci.md. bubblewrap needs a privileged runner.
memory:
  image: python:3.12-bookworm
  timeout: 1h
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - apt-get update && apt-get install -y bubblewrap
    - pip install -r requirements-dev.txt
    - python -m venv agent/.venv && agent/.venv/bin/pip install -r agent/requirements.txt
  script:
    - >
      pytest --cle-harness command --cle-command "$PWD/agent/.venv/bin/python $PWD/agent/main.py" --cle-mount agent
      --cle-model gpt-5.6-terra -m cle_drill --cle-mode direct --cle-streams each -n 4
      --cle-baseline baseline.json --cle-max-cost 20 --cle-out run --junitxml out.xml
  after_script:
    - cle report run --out report.html
  artifacts:
    when: always
    paths: [report.html, run]
    reports:
      junit: out.xml
