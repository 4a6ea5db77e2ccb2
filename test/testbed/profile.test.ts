import { expect, test } from "vitest";
import { runScenario, runSweep } from "../../src/index.js";
import { yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";

test.each([
  ["drop --kubeconfig", {}, { kubeconfig: "kubeconfig" }],
  ["give `out`", {}, { out: undefined }],
  ['remove "autoscaler: false"', { autoscaler: false }, {}],
  ["remove the restartAutoscaler step", { steps: [{ parallel: [{ restartAutoscaler: true }] }] }, {}],
])("a profile that cannot be taken is refused before a lab starts: %s", async (fix, scenario, options) => {
  const file = scratch({ "s.yaml": yamlOf({ steps: [{ sleep: "1m" }], ...scenario }) });
  const run = runScenario(file("s.yaml"), { out: file("out"), profile: true, ...options });
  await expect(run).rejects.toThrow(fix);
});

test("a sweep refuses it once, before any run", async () => {
  const file = scratch({ "s.yaml": yamlOf({ steps: [{ sleep: "1m" }], autoscaler: false }) });
  await expect(runSweep(file("s.yaml"), { out: file("out"), profile: true })).rejects.toThrow("--profile");
});
