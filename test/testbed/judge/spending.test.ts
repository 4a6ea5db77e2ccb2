import { expect, test } from "vitest";
import { story } from "../../support/events.js";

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
