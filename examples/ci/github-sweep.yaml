# Copy to .github/workflows/. It runs scenario.yaml's sweep on five runners, and fails unless every threshold is met.
# Set the repository variable LAB_IMAGE to an image built with `docker build --target lab`.
name: autoscaler sweep
on: pull_request
permissions:
  contents: read
env:
  LAB_IMAGE: ${{ vars.LAB_IMAGE }}
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4, 5]
    steps:
      - uses: actions/checkout@v4
      - env:
          SHARD: ${{ matrix.index }}/${{ strategy.job-total }}
        run: docker run --rm --user "$(id -u)" -v "$PWD:/data" "$LAB_IMAGE" sweep scenario.yaml --shard "$SHARD" --out shard
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.index }}
          path: shard
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: shard-* }
      - run: docker run --rm --user "$(id -u)" -v "$PWD:/data" "$LAB_IMAGE" sweep merge shard-* --out sweep
      - if: always()
        run: cat sweep/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: sweep, path: sweep }
