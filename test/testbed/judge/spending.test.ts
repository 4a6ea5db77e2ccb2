import { expect, test } from "vitest";
import { spendingTable, stuckTable } from "../../../src/testbed/report/money-tables.js";
import { groupFacts, story } from "../../support/events.js";

test("each part of a node's life is put down to what kept it then, and the parts add up to the cost", () => {
  const run = story();
  const say = (at, reason) =>
    run.emit(at, "note", { by: "autoscaler", subject: "node/n", reason, message: "" });
  const end = (at, id) => run.emit(at, "pod-ended", { id, how: "deleted" });
  run.node(0, "n");
  run.pod(0, "small", { requests: { cpu: 0.1, memory: 2 * 2 ** 30 } });
  run.bind(0, "small", "n");
  say(100, "local-storage");
  // A busy node is held by nothing, whatever was last said of it.
  run.pod(300, "big", { requests: { cpu: 2.9 } });
  run.bind(300, "big", "n");
  end(400, "big");
  end(400, "small");
  say(400, "unneeded");
  run.emit(700, "node-gone", { name: "n" });
  const { spending, figures } = run.end(1000);
  expect(Object.fromEntries(spending.map(({ use, cost }) => [use, Math.round(cost * 1000)]))).toEqual({
    requested: 0.25 * 300 + 0.75 * 100,
    idle: 0.75 * 100 + 0.25 * 100,
    "local-storage": 0.75 * 200,
    unneeded: 300,
  });
  expect([figures.cost, figures.costPerHour]).toEqual([expect.closeTo(0.7), expect.closeTo(2.52)]);
});

test("an instance costs from its launch, also if it never registers, and node-hours count only nodes", () => {
  const run = story();
  const launching = (at, web) =>
    run.emit(at, "instances", {
      groups: { web: { booting: 0, neverRegister: 0, failed: {}, examples: {}, ...web } },
    });
  launching(0, { booting: 1, neverRegister: 1, prices: { "/a": 3.6, "/b": 7.2 } });
  run.node(100, "n", { place: "/a" });
  // An earlier provider gives no prices, so the group's holds.
  launching(100, { neverRegister: 1 });
  launching(300, { failed: { stockout: 5 } });
  const { figures, zones, spending } = run.end(1000);
  expect([figures.cost, figures.nodeHours, zones.b.cost]).toEqual(
    [1.4, 0.25, 0.2].map((each) => expect.closeTo(each)),
  );
  expect(spending).toContainEqual({ use: "booting", cost: expect.closeTo(0.5) });
});

/** Two nodes, each with a small pod of its name. The autoscaler says the same of both from 100 s on. */
function twoNodes(shape, reason, groups?) {
  const run = story({ groups });
  for (const name of ["a", "b"]) {
    run.node(0, name);
    run.pod(0, `default/${name}`, { requests: { cpu: 1 }, labels: { app: name }, ...shape });
    run.bind(0, `default/${name}`, name);
    run.emit(0, "budget", {
      id: `default/${name}-budget`,
      matchLabels: { app: name },
      allowed: Number(reason !== "disruption-budget"),
    });
  }
  for (const name of ["a", "b"])
    run.emit(100, "note", {
      by: "autoscaler",
      subject: `node/${name}`,
      reason,
      message: `to move default/${name}`,
    });
  return run;
}
const usesIn = (result) => spendingTable(result).rows.map(([use]) => use);

test.each<any>([
  [
    "anti-affinity",
    "no-place-to-move",
    { antiAffinity: [{ topologyKey: "kubernetes.io/hostname", selector: [] }] },
  ],
  ["a pod that fits no other node", "disruption-budget", { nodeSelector: { disk: "ssd" } }],
  ["a PodDisruptionBudget: default/a-budget and default/b-budget", "disruption-budget", {}],
  ["a group's minimum size: web", "min-size", {}, [groupFacts("web", { min: 2 })]],
])("the money goes to %s, as in explain, where the autoscaler says %s", (holder, reason, shape, groups) => {
  const result = twoNodes(shape, reason, groups).end(1000);
  expect(usesIn(result)).toEqual([`Held by ${holder}`, "Requested by pods", "Idle"]);
  expect(result.spending.map(({ cost }) => cost)).toEqual(
    [1.35, 0.5, 0.15].map((each) => expect.closeTo(each)),
  );
});

test("a budget is named for the time that it held a node which has since gone", () => {
  const run = twoNodes({}, "disruption-budget");
  for (const name of ["a", "b"]) run.emit(500, "node-gone", { name });
  expect(run.end(1000).spending[0].holders).toEqual(["default/a-budget", "default/b-budget"]);
});

test("the row of stuck nodes names each of their budgets", () => {
  expect(stuckTable(twoNodes({}, "disruption-budget").end(1000)).rows[0][0]).toBe(
    "A PodDisruptionBudget: default/a-budget and default/b-budget",
  );
});

test("a node has one cause, whichever of its blockers the autoscaler names from time to time", () => {
  const run = twoNodes({ localVolume: "v", safeToEvict: "false" }, "local-storage");
  run.emit(400, "note", { by: "autoscaler", subject: "node/a", reason: "not-safe-to-evict", message: "" });
  const { spending, stuck } = run.end(1000);
  expect(spending.map(({ use }) => use)).toEqual([stuck[0].cause, "requested", "idle"]);
});
