import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runScenario } from "../../src/index.js";
import { yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";

test("a profiled run saves the profiles, and measures every loop", { timeout: 300_000 }, async (context) => {
  needAutoscaler(context);
  const steps = [{ pods: { name: "web", count: 100, cpu: 3 } }, { sleep: "5m" }];
  const file = scratch({ "s.yaml": yamlOf({ steps }) });
  const result = await runScenario(file("s.yaml"), { out: file("out"), profile: true });

  const stringsOf = (name) =>
    gunzipSync(readFileSync(file(`out/autoscaler-${name}.pprof`))).toString("latin1");
  expect(stringsOf("cpu")).toContain("RunOnce");
  for (const name of ["heap-start", "heap"]) expect(stringsOf(name)).toContain("inuse_space");
  expect(result.autoscalerDigest).toMatch(/^[\da-f]+$/);
  expect(result.figures.loopCpuMean).toBeGreaterThan(0);
  expect(result.figures.autoscalerPeakMemory).toBeGreaterThan(2 ** 24);
  expect(result.figures.loopProviderMean).toBeLessThan(result.figures.loopMean!);
  expect(result.loopParts.updateClusterState).toBeGreaterThan(0);
});
