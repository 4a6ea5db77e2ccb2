import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { groupFacts, names, story } from "../../support/events.js";

/** Each node has one pod, of a workload of its name. */
function cluster(nodes) {
  const run = story();
  for (const name of nodes) {
    run.emit(0, "wanted", { workload: name, count: 1 });
    run.node(0, name);
    run.pod(0, name, { workload: name });
    run.bind(0, name, name);
  }
  run.node(0, "spare");
  return {
    ...run,
    warn: (at, name) =>
      run.emit(at, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} }),
    lose(at, name, isReplaced = true) {
      run.emit(at, "node-gone", { name });
      run.pod(at + 1, `${name}-new`, { workload: name });
      if (isReplaced) run.bind(at + 5, `${name}-new`, "spare");
    },
  };
}

test("steady churn is many small outages, and a node that only had notice is not lost", () => {
  const run = cluster(names("n", 4));
  run.warn(100, "n0");
  for (const index of [0, 1, 2]) {
    run.warn(220 + 120 * index, `n${index + 1}`);
    run.lose(220 + 120 * index, `n${index}`);
  }
  const { outages, summary } = run.end(500);
  expect(outages.map(({ lost, down }) => [lost?.from, down?.longest])).toEqual([
    [220, 5],
    [340, 5],
    [460, 5],
    [undefined, undefined],
  ]);
  expect(summary[0]).toMatch(
    /^4 outages took 3 nodes; this was the worst. At 3 min 40 s, 1 node of web was lost/,
  );
});

test("an outage that lasts is not said to be over", () => {
  const run = cluster(["a"]);
  run.lose(500, "a", false);
  const { summary, timeline } = run.end(900);
  expect([summary[0], timeline.podsDown?.at(-1)]).toEqual([
    expect.stringContaining("still was at the end, after 6 min 40 s"),
    1,
  ]);
});

test("a pod that was given up is not said to have run again", () => {
  const run = cluster(["a"]);
  run.lose(60, "a", false);
  run.emit(200, "wanted", { workload: "a", count: 0 });
  run.emit(200, "pod-ended", { id: "a-new", how: "deleted" });
  const [said] = run.end(300).summary;
  expect([said, said.includes("slowest")]).toEqual([expect.stringContaining("1 never ran again"), false]);
});

/** Ten pods lose their node at 100 s. A scale-up of web fails, and then one node comes in `few`, and seven in `many`. */
function takenOver() {
  const run = story({ groups: ["web", "few", "many"].map((id) => groupFacts(id)) });
  const decide = (at, kind, group, count?) =>
    run.emit(at, "decision", {
      channel: "log",
      kind,
      group,
      count,
      reason: "STOCKOUT",
      message: `${group} ${at}`,
    });
  const pods = [...names("app", 8).map((id) => [id, "app"]), ...names("db", 2).map((id) => [id, "db"])];
  const add = (at, id, workload) =>
    run.pod(at, `default/${id}`, { workload, nodeSelector: workload === "db" ? { pool: "web" } : {} } as any);
  run.emit(0, "wanted", { workload: "app", count: 8 });
  run.emit(0, "wanted", { workload: "db", count: 2 });
  run.node(0, "n");
  for (const [id, workload] of pods) {
    add(0, id, workload);
    run.bind(0, `default/${id}`, "n");
  }
  run.emit(100, "node-gone", { name: "n" });
  for (const [id, workload] of pods) add(101, `${id}-new`, workload);
  decide(110, "scale-up", "web", 10);
  decide(120, "failure", "web");
  run.emit(120, "status", { isHalted: false, groups: { web: { isHealthy: true, backoff: "STOCKOUT" } } });
  decide(130, "scale-up", "few", 1);
  decide(140, "scale-up", "many", 7);
  for (const [index, id] of names("app", 8).entries()) {
    run.node(160, `for-${id}`, { group: index === 0 ? "few" : "many" });
    run.bind(160, `default/${id}-new`, `for-${id}`);
  }
  decide(900, "scale-up", "few", 20);
  for (const name of names("later", 20)) run.node(930, name, { group: "few" });
  return run.end(1000).summary.join(" ");
}

test("the groups that took over are named, largest first", () => {
  expect(takenOver()).toContain(
    "These groups took over: many (7 pods, 7 new nodes), few (1 pod, 1 new node).",
  );
  expect(takenOver()).toContain("fell back to many (7 nodes), few (1 node), from 2 min 10 s on.");
});

test("the pods that stayed down are named by workload, with their cause", () => {
  expect(takenOver()).toMatch(
    /10 pods were down, and 2 still were at the end.* 2 pods of db stayed down. The cause, for one of them: web is in backoff after STOCKOUT\./,
  );
});

test.each([
  [-5, "batch", false, "2 pods were down, and 1 still was at the end"],
  [0, "spare, after a nomination to batch", false, "2 pods were down"],
  [-20, "batch", true, "1 pod was down until 105 s"],
  [0, "spare", true, "1 pod was down until 105 s"],
])(
  "with a pod of priority %i preempted on batch, and the replacement bound to %s, the outage is over: %s",
  (priority, home, isOver, words) => {
    const run = story();
    const priorities = { api: 100, batch: priority };
    const add = (at, name, id = name) =>
      run.pod(at, id, { workload: name, priority: priorities[name] } as any);
    run.node(0, "spare");
    for (const name of ["api", "batch"]) {
      run.emit(0, "wanted", { workload: name, count: 1 });
      run.node(0, name);
      add(0, name);
      run.bind(0, name, name);
    }
    run.emit(100, "node-gone", { name: "api" });
    add(101, "api", "api-new");
    run.emit(102, "pod-ended", { id: "batch", how: "preempted" });
    add(103, "batch", "batch-new");
    if (home.includes("nomination")) run.emit(103, "pod-nominated", { id: "api-new", node: "batch" });
    run.bind(105, "api-new", home.split(",")[0]);
    const { outages, summary, figures } = run.end(600);
    expect([outages, figures.recoveryTime]).toMatchObject([
      [{ nodes: 1, down: { isOver } }],
      isOver ? 5 : 498,
    ]);
    expect(summary.join(" ")).toContain(words);
    expect(summary.join(" ").includes("it was preempted by a pod that had lost its node")).toBe(!isOver);
  },
);
