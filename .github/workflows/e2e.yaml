name: e2e
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  autoscaler:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        minor: ["1.27", "1.28", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34", "1.35", "1.36"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - run: sudo apt-get update && sudo apt-get install --yes docker-registry
      - name: Install the autoscaler, its Kubernetes and kwok
        env:
          MINOR: ${{ matrix.minor }}
        run: |
          node dist/cli/main.js lab install --autoscaler "$MINOR" -o json > "$RUNNER_TEMP/programs.json"
          path() { jq -er --arg name "$1" '.[$name]' "$RUNNER_TEMP/programs.json"; }
          echo "CLUSTER_AUTOSCALER=$(path cluster-autoscaler)" >> "$GITHUB_ENV"
          dirname "$(path kube-apiserver)" >> "$GITHUB_PATH"
      - run: npx vitest run test/e2e
      - if: matrix.minor == '1.36'
        uses: actions/checkout@v4
        with:
          repository: kubernetes/autoscaler
          ref: cluster-autoscaler-chart-9.59.0
          sparse-checkout: cluster-autoscaler/charts
          path: upstream
      - if: matrix.minor == '1.36'
        env:
          AUTOSCALER_CHART: upstream/cluster-autoscaler/charts/cluster-autoscaler
        run: npx vitest run test/deploy/install.test.ts -t "the upstream chart"
  images:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        engine: [docker, podman]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - run: node dist/cli/main.js lab install
      - env:
          TEST_ENGINE: ${{ matrix.engine }}
        run: npx vitest run test/deploy/images.test.ts
  kind:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - run: node dist/cli/main.js lab install
      - uses: actions/checkout@v4
        with:
          repository: kubernetes/autoscaler
          ref: cluster-autoscaler-chart-9.59.0
          sparse-checkout: cluster-autoscaler/charts
          path: upstream
      - name: Start a cluster that has the provider's image
        run: |
          kind create cluster --image kindest/node:v1.34.0 --kubeconfig "$RUNNER_TEMP/kubeconfig" --wait 5m
          image="kwok-grpc-provider:$(jq -r .version package.json)"
          docker build -t "$image" .
          kind load docker-image "$image"
      - env:
          TEST_KUBECONFIG: ${{ runner.temp }}/kubeconfig
          AUTOSCALER_CHART: upstream/cluster-autoscaler/charts/cluster-autoscaler
          # The flag is on by default from 1.37.
          AUTOSCALER_CHART_ARGS: --set image.tag=v1.36.1 --set extraArgs.enable-csi-node-aware-scheduling=true
        run: npx vitest run test/deploy/kubelet.test.ts
  slow:
    runs-on: ubuntu-latest
    # .ci/run takes the browsers, docker-registry and Prometheus from Debian.
    container: { image: "node:20-bookworm", options: --init }
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v5
        with: { go-version: stable, cache: false }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: .ci/run
