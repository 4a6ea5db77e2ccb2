import { expect, test } from "vitest";
import { explainSubject } from "../../../src/testbed/judge/explain/subject.js";
import { groupFacts, story } from "../../support/events.js";

/** Two underused nodes. The autoscaler fails to remove `a` that many times, and is at it again at the end. */
function failing(times, budgets: string[]) {
  const run = story();
  for (const name of ["a", "b"]) {
    run.node(0, name);
    run.pod(0, `default/${name}`, { requests: { cpu: 0.5 }, labels: { app: "web" } } as any);
    run.bind(0, `default/${name}`, name);
  }
  for (const id of budgets) run.emit(0, "budget", { id, matchLabels: { app: "web" }, allowed: 1 });
  const decide = (at, kind, message) => {
    for (const channel of ["log", "event"])
      run.emit(at, "decision", { channel, kind, subject: "node/a", reason: "", message });
  };
  for (let round = 0; round <= times; round++) {
    decide(round * 200 + 10, "scale-down", "removing a");
    run.doom(round * 200 + 10, "a");
    if (round === times) break;
    decide(round * 200 + 130, "failed-removal", "removing a failed: no eviction");
    run.emit(round * 200 + 130, "node-state", { name: "a", isReady: true, taints: [], marks: {} });
  }
  return { ...run, result: run.end(times * 200 + 20) };
}

test("drains that fail remove no node, and the failure is named", () => {
  const { result, history } = failing(4, []);
  expect(result.summary.slice(-2)).toEqual([
    "The autoscaler removed no node and was still removing 1.",
    "4 attempts to remove a node failed. In the last, removing a failed: no eviction.",
  ]);
  expect(result.stuck).toMatchObject([{ cause: "failed-removal", nodes: ["a"] }]);
  expect(explainSubject(history, "node/b")[0].reasons.map(({ code }) => code)).not.toContain(
    "no-place-to-move",
  );
});

test("one failure is told, and does not make the node stuck", () => {
  const { result, history } = failing(1, []);
  expect(result.stuck).toEqual([]);
  expect(explainSubject(history, "node/a")[0].reasons.map(({ code }) => code)).toContain("failed-removal");
});

test("two budgets over the same pods hold every node of those pods, and one does not", () => {
  expect(failing(1, ["default/one", "default/two"]).result.stuck).toMatchObject([
    {
      cause: "overlapping-budgets",
      nodes: ["a", "b"],
      message: expect.stringContaining("default/one, default/two"),
    },
  ]);
  expect(failing(1, ["default/one", "other/two"]).result.stuck).toEqual([]);
});

test("failures from before its pods changed do not hold a node", () => {
  const run = failing(4, []);
  run.emit(900, "node-state", { name: "a", isReady: true, taints: [], marks: {} });
  run.emit(7000, "pod-ended", { id: "default/a", how: "deleted" });
  expect(run.end(7010).stuck).toEqual([]);
});

test.each([
  [32, true],
  [7000, false],
])(
  "a node whose taint a restarted autoscaler lifts at 30 s, and that goes at %d s, was removed: %s",
  (at, isRemoved) => {
    const run = failing(0, []);
    run.emit(20, "groups", { groups: [groupFacts("web", { behaviour: { deleteDelay: 30_000 } })] });
    run.emit(30, "node-state", { name: "a", isReady: true, taints: [], marks: {} });
    run.emit(30, "restart", { since: 21, toldBy: "step" });
    run.emit(at, "node-gone", { name: "a" });
    expect(run.end(at + 10).summary.includes("The autoscaler removed 1 node.")).toBe(isRemoved);
  },
);

test.each([
  [0, 900, "failed-scale-down"],
  [690, 710, "not-unneeded-long-enough"],
  [0, 7000, "not-unneeded-long-enough"],
])("after a scale-down fails at 700 s, a node empty from %d s is held at %d s by %s", (bornAt, now, code) => {
  const run = story();
  run.node(bornAt, "a");
  run.emit(700, "autoscaler-error", {
    message: "Failed to scale down: denied",
    failsLoop: true,
    isAskedFor: false,
  });
  run.end(now);
  expect(explainSubject(run.history, "node/a")[0].reasons).toMatchObject([{ code }]);
});
