# Copy to .github/workflows/. It runs the base branch's Helm values and the pull request's on one scenario,
# and fails unless the change is known to be inside the thresholds.
# Your package.json must have kwok-grpc-provider as a dependency, from a git URL or a tarball.
name: autoscaler
on:
  pull_request:
    paths: [values.yaml]
  # A cache that a pull request saves is its own, so the default branch fills the shared one.
  push:
    branches: [main]
    paths: [values.yaml, package-lock.json]
permissions:
  contents: read
env:
  VALUES: values.yaml
  SCENARIO: model/scenario.yaml
  # Only for the cache. A run takes the version that the values or the scenario name.
  AUTOSCALER: "1.36"
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 2 }
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kwok-grpc-provider
          key: lab-${{ runner.arch }}-${{ env.AUTOSCALER }}-${{ hashFiles('package-lock.json') }}
      - run: npm ci
      - if: github.event_name == 'push'
        run: npx --no kwok-grpc-provider lab install --autoscaler "$AUTOSCALER"
      - if: github.event_name == 'pull_request'
        # The checkout is a merge, whose first parent is the base branch.
        run: |
          git show "HEAD^1:$VALUES" > base.yaml
          npx --no kwok-grpc-provider sweep "$SCENARIO" --values base.yaml --values "$VALUES" --out gate \
            --set thresholds.cost.max=+5% --set thresholds.waitPerNewPod.max=+30s
      - if: always() && hashFiles('gate/summary.md') != ''
        run: cat gate/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always() && hashFiles('gate/**') != ''
        with: { name: gate, path: gate }
