import { Registry } from "prom-client";
import { expect, test } from "vitest";
import { createLoopWait } from "../../../src/cloud/provider/loop-wait.js";

async function waitsAfter(calls: [string, number, number][]) {
  const registry = new Registry();
  const record = createLoopWait(registry);
  for (const call of calls) record(...call);
  const [{ values }] = await registry.getMetricsAsJSON();
  return Object.fromEntries(
    values.filter(({ value }) => value > 0).map(({ labels, value }) => [labels.from, value]),
  );
}

test("a call's time is split by how far into the loop it lay", async () => {
  const waits = await waitsAfter([
    ["NodeGroups", 1, 2],
    ["Refresh", 100, 100],
    ["NodeGroupIncreaseSize", 100.75, 103],
    ["NodeGroupNodes", 108, 109],
  ]);
  expect(waits).toEqual({ 0.5: 0.25, 1: 1, 2: 1, 8: 1 });
});

test("calls that overlap count once, and deletions not at all", async () => {
  const waits = await waitsAfter([
    ["Refresh", 0, 0],
    ["NodeGroupIncreaseSize", 1, 1.5],
    ["NodeGroupIncreaseSize", 1, 1.75],
    ["NodeGroupDeleteNodes", 2, 4],
  ]);
  expect(waits).toEqual({ 1: 0.75 });
});

test("calls within a slow one neither hide it nor add to it", async () => {
  const waits = await waitsAfter([
    ["Refresh", 0, 0],
    ["NodeGroupNodes", 5, 6],
    ["NodeGroupTargetSize", 7.9, 7.901],
    ["NodeGroupIncreaseSize", 4, 8],
  ]);
  expect(waits).toEqual({ 4: expect.closeTo(4) });
});
