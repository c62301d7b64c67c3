# Tries 400,000 new seeds each night with every switch off. A find is a fault of Raftarium or of the Raft library.
name: Hunt

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  hunt:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        part: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The hunter needs no page, so Go alone builds it.
      - run: go build -o bin/raftarium ./server/cmd/raftarium
      # Running a failed job again keeps the run's number, and so its seeds.
      - name: Hunt
        env:
          SEEDS: 400000
          SHARD: ${{ matrix.part }}/${{ strategy.job-total }}
        run: |
          last=$((GITHUB_RUN_NUMBER * SEEDS))
          bin/raftarium hunt --seeds "$((last - SEEDS + 1))..$last" --shard "$SHARD"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: find-${{ matrix.part }}-attempt-${{ github.run_attempt }}
          path: hunt-*.t
