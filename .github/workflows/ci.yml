name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # new releases of Python and of the libraries come without a commit
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # Debian 12 has Python 3.11, and the Chromium package that .ci/run installs.
    container:
      image: node:20-bookworm
      options: --init # reaps the orphans that the tests of crashes leave
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the install tests clone this checkout
          persist-credentials: false
      - name: Prepare the container
        run: |
          chown -R "$(id -u)" .
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends python3-dev python3-venv
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - run: make test-install-all
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
