# `check` on four machines. Only the merge sees that a theorem has gone, so require that job.
name: Sharded gate

on:
  pull_request:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: leanprover/lean-action@v1
      - id: check
        uses: OWNER/sidelemma@REF
        with:
          arguments: --shard ${{ matrix.index }}/4
          fail-on-findings: false
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.index }}
          path: ${{ steps.check.outputs.json }}

  merge:
    needs: shard
    if: ${{ !cancelled() }} # A job that is skipped would count as passed.
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
      - uses: OWNER/sidelemma@REF
        with:
          command: merge
          paths: |
            shard-1/report.json
            shard-2/report.json
            shard-3/report.json
            shard-4/report.json
