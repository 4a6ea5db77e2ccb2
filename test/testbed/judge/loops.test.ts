import { expect, test } from "vitest";
import { story } from "../../support/events.js";

function runWith(samples: [at: number, source: string, fields: object][], run = {}) {
  const { emit, step, end } = story(run);
  step(0, "load");
  for (const source of ["provider", "autoscaler"]) emit(0, "metrics", { source, values: {} });
  for (const [at, source, fields] of samples) emit(at, "metrics", { source, values: {}, ...fields });
  return end(600);
}

test("the provider's part of a loop leaves out what it did after the loop's end", () => {
  const { figures } = runWith([
    [10, "provider", { values: { providerSeconds: 40 }, loopWait: { 0: 0.01, 0.5: 0.3, 1: 1, 4: 3 } }],
    [10, "autoscaler", { values: { loops: 1, loopSeconds: 1.25 } }],
    [20, "provider", { values: { providerSeconds: 40 }, loopWait: {} }],
    [20, "autoscaler", { values: { loops: 1, loopSeconds: 0.75 } }],
  ]);
  expect([figures.loopMean, figures.loopProviderMean]).toEqual([1, expect.closeTo(0.28)]);
});

test("in an earlier release's log, the provider's part is at most the loop", () => {
  const { figures } = runWith([
    [10, "provider", { values: { providerSeconds: 15.7 } }],
    [10, "autoscaler", { values: { loops: 1, loopSeconds: 3.5 } }],
  ]);
  expect(figures.loopProviderMean).toBe(3.5);
});
