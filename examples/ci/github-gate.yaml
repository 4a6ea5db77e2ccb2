# Copy to .github/workflows/. It fails a pull request unless its scenario meets every threshold.
# Your package.json must have kwok-grpc-provider as a dependency, from a git URL or a tarball.
name: autoscaler
on: pull_request
permissions:
  contents: read
jobs:
  scenario:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kwok-grpc-provider
          key: lab-${{ runner.arch }}-${{ hashFiles('package-lock.json', 'scenario.yaml') }}
      - run: npm ci
      - run: npx --no kwok-grpc-provider run scenario.yaml --strict --out results
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: results, path: results }
