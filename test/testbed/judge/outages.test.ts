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

/** The workloads api, mid and low each run a pod on a node of their name. That of api is lost at 100 s, and api2 replaces the pod. */
function preempting(lowPriority = -5) {
  const run = story();
  const priorities = { vip: 200, api: 100, mid: 50, low: lowPriority };
  const add = (at, name, id = `${name}2`) =>
    run.pod(at, id, { workload: name, priority: priorities[name] } as any);
  run.node(0, "spare");
  for (const name of ["api", "mid", "low"]) {
    run.emit(0, "wanted", { workload: name, count: 1 });
    run.node(0, name);
    add(0, name, name);
    run.bind(0, name, name);
  }
  run.emit(100, "node-gone", { name: "api" });
  add(101, "api");
  return {
    ...run,
    add,
    nominate: (at, id, node?) => run.emit(at, "pod-nominated", { id, node }),
    preempt(at, id) {
      run.emit(at, "pod-ended", { id, how: "preempted" });
      add(at, id);
    },
    leftDown: () =>
      run.end(600).outages.flatMap(({ down }) => down?.stillDown.map(({ workload }) => workload)),
  };
}

test("a pod that a replacement preempts is down for the outage", () => {
  const run = preempting();
  run.preempt(102, "low");
  run.bind(105, "api2", "low");
  const { outages, summary, figures } = run.end(600);
  expect([outages, figures.recoveryTime]).toMatchObject([
    [{ nodes: 1, down: { pods: 2, isOver: false } }],
    498,
  ]);
  expect(summary.join(" ")).toContain("it was preempted by a pod that had lost its node");
});

test("an expendable pod is not", () => {
  const run = preempting(-20);
  run.preempt(102, "low");
  run.bind(105, "api2", "low");
  expect(run.leftDown()).toEqual([]);
});

test.each([true, false])(
  "a nomination shows the preemptor, also if that ends up elsewhere; it comes first: %s",
  (isFirst) => {
    const run = preempting();
    if (isFirst) run.nominate(102, "api2", "low");
    run.preempt(102, "low");
    if (!isFirst) run.nominate(102, "api2", "low");
    run.bind(105, "api2", "spare");
    expect(run.leftDown()).toEqual(["low"]);
  },
);

test("another pod's victim is not the outage's, even on a node that a replacement was once nominated to", () => {
  const run = preempting();
  run.nominate(102, "api2", "low");
  run.nominate(110, "api2");
  run.add(250, "vip");
  run.preempt(251, "low");
  run.bind(252, "vip2", "low");
  run.bind(300, "api2", "spare");
  expect(run.leftDown()).toEqual([]);
});

test("a chain of preemptions counts to its end, also if its second link binds first", () => {
  const run = preempting();
  run.preempt(102, "mid");
  run.preempt(103, "low");
  run.bind(105, "mid2", "low");
  run.bind(132, "api2", "mid");
  expect(run.leftDown()).toEqual(["low"]);
});
