import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Only a test with a mirror of its own lifts this.
    env: { KWOK_GRPC_PROVIDER_OFFLINE: "1" },
    globalSetup: "test/support/global-setup.ts",
    // Generous, as they only end a test that hangs.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    maxWorkers: 2,
    maxConcurrency: 3,
  },
});
