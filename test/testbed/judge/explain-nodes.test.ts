import { expect, test } from "vitest";
import { whyUnsettled } from "../../../src/testbed/judge/explain/settled.js";
import { groupFacts, names, story } from "../../support/events.js";
import { inferred, text } from "../../support/explain.js";

const zone = "topology.kubernetes.io/zone";
const gib = 2 ** 30;

/** Each node has 4 cores and 8 GiB, and a pod for each shape. A number stands for a pod of so many cores. */
function cluster(nodes: Record<string, any[]>, options: any = {}) {
  const run = story(options);
  for (const [name, pods] of Object.entries(nodes)) {
    run.node(0, name, { group: options.groups ? name[0] : "web" });
    for (const [index, pod] of pods.entries()) {
      run.pod(0, `default/${name}${index}`, typeof pod === "number" ? { requests: { cpu: pod } } : pod);
      run.bind(0, `default/${name}${index}`, name);
    }
  }
  const say = (at, node, reason) =>
    run.emit(at, "note", { by: "autoscaler", subject: `node/${node}`, reason, message: "its words" });
  const budget = (app, allowed, more = {}) =>
    run.emit(0, "budget", { id: `default/${app}`, matchLabels: { app }, allowed, ...more });
  return { ...run, say, budget };
}
const daemon = (cpu) => ({ requests: { cpu }, controller: "DaemonSet" });
const of = (app, cpu = 0.5) => ({ requests: { cpu }, labels: { app } });

test.each<any>([
  ["daemonset-utilisation for good", [daemon(2.2)], []],
  ["daemonset-utilisation for good", [daemon(2.2), 0.5], []],
  ["utilisation", [daemon(2.2), 1.5], []],
  ["utilisation", [daemon(1.2), 1], []],
  ["not-unneeded-long-enough", [daemon(2.2)], ["--ignore-daemonsets-utilization"]],
])("%s is the cause for a node with %j and the flags %j", (code, pods, autoscalerFlags) => {
  expect(inferred(cluster({ a: pods, b: [] }, { autoscalerFlags }), "node/a")).toEqual([code]);
});

test("the flag for DaemonSets is advised where it would free the node, and only there", () => {
  const run = cluster({ a: [daemon(2.2)], b: [daemon(1.2), 1], c: [daemon(1), 2.9] });
  expect(text(run, "node/a")).toMatch(
    /DaemonSets alone request 55% of its cpu.*Use --ignore-daemonsets-utilization/,
  );
  expect(text(run, "node/b")).toContain("With --ignore-daemonsets-utilization it would count as 36%.");
  expect(text(run, "node/c")).not.toContain("daemonsets");
});

test("pods that fit singly and not together are a likely cause until the autoscaler confirms it", () => {
  const run = cluster({ a: [0.9, 0.9], b: [2.5] });
  expect(text(run, "node/a")).toContain("most likely not together: there is enough cpu for only 1 of them");
  run.say(5, "a", "no-place-to-move");
  expect(text(run, "node/a")).toContain("2 of its pods each fit on another node, but not together");
  run.emit(900, "tick");
  expect(whyUnsettled(run.history)).toBeUndefined();
});

test("a guess that pods do not fit together hides neither a blocker nor a timer", () => {
  const blocked = cluster({ a: [0.9, { requests: { cpu: 0.9 }, safeToEvict: "false" }], b: [2.5] });
  expect(blocked.end(9).stuck).toMatchObject([{ cause: "not-safe-to-evict", freeable: 0 }]);
  const freed = cluster({ a: [0.9, 0.9], b: [2.5] });
  freed.say(5, "a", "disruption-budget");
  expect(inferred(freed, "node/a")).toEqual(["recently-unremovable"]);
});

test.each<any>([
  ["cpu is short, as it asks for 1.5 cores and none has more than 1 core free", { b: [3], c: [3.5] }],
  [
    "memory is short, as it asks for 3 GiB and none has more than 2 GiB free",
    { b: [{ requests: { memory: 6 * gib } }] },
  ],
  ["each is short of cpu or memory", { b: [3], c: [{ requests: { memory: 6 * gib } }] }],
  ["each has as many pods as it allows", { b: Array(110).fill(0) }],
  ["there is no other Ready node whose labels and taints suit it", {}],
])("a pod without room elsewhere is told that %s", (words, others) => {
  const run = cluster({ a: [{ requests: { cpu: 1.5, memory: 3 * gib } }], ...others });
  expect(text(run, "node/a")).toContain(`has room for it: ${words}`);
});

test("room on a node that is to go first is no room", () => {
  const run = cluster({ a: [1], b: [1] });
  run.say(5, "b", "unneeded");
  run.say(5, "a", "no-place-to-move");
  expect(text(run, "node/a")).toContain("no room elsewhere once the autoscaler has removed b,");
});

test("a budget of one lets nodes go in turns, and the cluster has not settled between two turns", () => {
  const run = cluster({ a: [of("cart")], b: [of("cart")], c: [of("cart")] });
  run.budget("cart", 1);
  run.say(5, "a", "unneeded");
  run.say(5, "b", "disruption-budget");
  expect(text(run, "node/b")).toMatch(
    /default\/cart allows 1 eviction at a time.* for a, .*Raise its maxUnavailable/,
  );
  run.emit(20, "node-gone", { name: "a" });
  expect(inferred(run, "node/b")).toEqual(["recently-unremovable"]);
  expect(whyUnsettled(run.history)).toMatch(/waiting only for a scale-down delay/);
});

test("a budget with evictions to spare is no cause", () => {
  const run = cluster({ a: [of("cart")], b: [of("cart")], c: [of("cart")] });
  run.budget("cart", 2);
  run.say(5, "a", "unneeded");
  expect(inferred(run, "node/b")).toEqual(["unknown"]);
});

test("a budget whose pods are not Ready is not to be loosened", () => {
  const run = cluster({ a: [of("cart")], b: [] });
  run.budget("cart", 0, { unready: 2 });
  expect(text(run, "node/a")).toMatch(/2 of the pods that it covers are not Ready. Get those pods running/);
});

test("nodes that are told of together name every budget that holds any of them", () => {
  const apps = names("app", 6);
  const run = cluster({
    ...Object.fromEntries(apps.map((app) => [app, [of(app)]])),
    two: [of("x"), of("y")],
  });
  for (const app of [...apps, "x", "y"]) run.budget(app, 0);
  expect(text(run)).toContain(
    `The budgets are ${apps.map((app) => `default/${app}`).join(", ")}, default/x and default/y.`,
  );
});

test("a busy node is not put down to its group's minimum", () => {
  const run = cluster({ a: [3], a2: [] }, { groups: [groupFacts("a", { min: 2 })] });
  expect([inferred(run, "node/a")[0], inferred(run, "node/a2")[0]]).toEqual(["utilisation", "min-size"]);
  expect(text(run, "node/a")).not.toContain("lower minimum");
});

test("a node that the autoscaler has had no turn for is queued", () => {
  const run = cluster(
    { a: [0.1], b: [0.1], c: [0.1], d: [0.1] },
    { hasLog: true, autoscalerFlags: ["--max-scale-down-parallelism=1"] },
  );
  for (const node of ["a", "b"]) run.say(5, node, "unneeded");
  expect(inferred(run, "node/c")).toEqual(["queued"]);
});

function withVolume(key, value, others) {
  const run = cluster(others, { groups: ["a", "b"].map((id) => groupFacts(id, { labels: { [zone]: id } })) });
  run.node(0, "a", { group: "a" });
  run.emit(0, "shape", {
    id: -1,
    shape: { requests: { cpu: 1 }, controller: "StatefulSet", hasVolumeClaims: true },
  });
  run.emit(0, "pod", { id: "default/db", shape: -1, workload: "db", claims: ["default/data"] });
  run.bind(0, "default/db", "a");
  run.emit(0, "volume", {
    claim: "default/data",
    terms: [{ matchExpressions: [{ key, operator: "In", values: [value] }] }],
  });
  return run;
}

test.each<any>([
  ["default/data is in zone a, where it has no other node to go to", zone, "a", { b: [] }],
  ["is in zone a, where no other node has room for it: cpu is short", zone, "a", { b: [], a2: [3.5] }],
  ["default/data is on the node a. Move its data", "kubernetes.io/hostname", "a", { a2: [] }],
  ["it is not known whether it can go", zone, "a", { a2: [] }],
  ["we do not check its volume (if that is tied", "a-label-that-a-driver-adds", "x", { b: [] }],
])("of a pod with a volume, explain says: %s", (words, key, value, others) => {
  expect(text(withVolume(key, value, others), "node/a")).toContain(words);
});

test("a stuck node could go if its pod's volume reaches another", () => {
  const freeable = (others) => {
    const run = withVolume(zone, "a", others);
    run.emit(0, "budget", { id: "default/db", allowed: 0 });
    return run.end(9).stuck[0].freeable;
  };
  expect([freeable({ a2: [] }), freeable({ b: [] })]).toEqual([1, 0]);
});

test.each(["unneeded", "min-size"])(
  "the autoscaler's old word %s is not quoted of a node that has since become busy",
  (reason) => {
    const run = cluster({ a: [3], b: [] });
    run.say(5, "a", reason);
    run.emit(600, "tick");
    expect(text(run, "node/a")).not.toContain("its words");
  },
);

test("every blocker of a pod is named, and the annotation is advised only after its budget", () => {
  const run = cluster({
    a: [{ ...of("cart"), safeToEvict: "false", localVolume: "v", hasHostPorts: true }],
    b: [],
  });
  run.budget("cart", 0);
  expect(inferred(run, "node/a")).toEqual([
    "disruption-budget for good",
    "not-safe-to-evict for good",
    "local-storage for good",
    "unknown",
  ]);
  expect(text(run, "node/a")).toMatch(
    /Mend its budget first[^]*we do not check the host port of default\/a0/,
  );
});

test("a budget holds a pod that is annotated as safe to evict, though the autoscaler calls its node unneeded", () => {
  const run = cluster({ a: [{ ...of("cart"), safeToEvict: "true" }], b: [] });
  run.budget("cart", 0, { unready: 1, isTight: false });
  run.say(5, "a", "unneeded");
  expect(whyUnsettled(run.history)).toMatch(/still shrinking/);
  run.budget("cart", 0, { isTight: true });
  expect(run.end(9).stuck).toMatchObject([{ cause: "disruption-budget", holders: ["default/cart"] }]);
});

test("the status of overlapping budgets is not believed", () => {
  const run = cluster({ a: [of("cart")], b: [] });
  run.budget("cart", 0, { unready: 1 });
  run.emit(0, "budget", { id: "default/all", allowed: 1 });
  expect(inferred(run, "node/a")).toEqual(["overlapping-budgets for good"]);
});

test.each<any>([
  [
    { error: "daemonsets.apps does not implement the scale subresource" },
    /scale subresource. Narrow its selector/,
  ],
  [{ unready: 1, isTight: true }, /Get those pods running. Let it allow one eviction/],
])("a budget with %j gets the fix that works", (status, words) => {
  const run = cluster({ a: [of("cart")], b: [] });
  run.budget("cart", 0, status);
  expect(text(run, "node/a")).toMatch(words);
});

test("a node at its group's minimum is told what else would keep it", () => {
  const run = cluster(
    { a: [{ ...of("cart"), safeToEvict: "false" }] },
    { groups: [groupFacts("a", { min: 1 })] },
  );
  expect(inferred(run, "node/a")).toEqual(["min-size", "not-safe-to-evict"]);
});

test("a group's own option is named in place of the flag", () => {
  const autoscalingOptions = { scaleDownUtilizationThreshold: 0.2, scaleDownUnneededTime: 60_000 };
  const run = cluster(
    { a: [1], a2: [] },
    { groups: [groupFacts("a", { behaviour: { autoscalingOptions } })] },
  );
  expect(text(run)).toContain("See scaleDownUtilizationThreshold in the autoscalingOptions of a.");
  expect(text(run)).toContain("See scaleDownUnneededTime in the autoscalingOptions of a.");
});

test("a cluster at its minimum has settled, whatever else would keep its nodes", () => {
  const run = cluster(
    { a: [] },
    { groups: [groupFacts("a", { min: 1 })], versions: { autoscaler: "1.30.7" } },
  );
  run.pod(0, "kube-system/dns", of("dns"));
  run.bind(0, "kube-system/dns", "a");
  run.emit(900, "tick");
  expect([inferred(run, "node/a"), whyUnsettled(run.history)]).toEqual([
    ["min-size", "system-pod"],
    undefined,
  ]);
});
