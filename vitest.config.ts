import { defineConfig } from "vitest/config";

const withMocks = [
  "test/cloud/grpc/listen.test.ts",
  "test/testbed/sweep/{crowded,growing}.test.ts",
  "test/testbed/advice/advise.test.ts",
];

const test = {
  env: {
    // Only a test with a mirror of its own lifts this.
    KWOK_GRPC_PROVIDER_OFFLINE: "1",
    // A lab starts with less CPU time if Go collects less often, and these clusters are small.
    GOGC: "400",
  },
  unstubEnvs: true,
  // Generous, as they only end a test that hangs.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 100 } },
  maxConcurrency: 3,
};

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Most tests of a lab wait much of the time. Those with an autoscaler run several labs at once.
    maxWorkers: process.env.CLUSTER_AUTOSCALER ? 2 : 3,
    projects: [
      // Loading the source anew for each file would take about a tenth of the suite's time.
      { test: { ...test, name: "main", include: ["test/**/*.test.ts"], exclude: withMocks, isolate: false } },
      { test: { ...test, name: "mocks", include: withMocks } },
    ],
  },
});
