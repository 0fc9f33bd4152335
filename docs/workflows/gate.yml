# Runs `sidelemma check`. It needs no secret, so it is safe on pull requests from forks.
name: Gate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: leanprover/lean-action@v1
      - uses: OWNER/sidelemma@REF
