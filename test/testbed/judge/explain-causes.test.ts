import { expect, test } from "vitest";
import { checkStuck } from "../../../src/testbed/run/doctor/stuck.js";
import { autoscalerLogReader } from "../../../src/testbed/run/observe/autoscaler-log.js";
import { shapeOf } from "../../../src/testbed/run/observe/pod-shape.js";
import { groupFacts, names, story } from "../../support/events.js";
import { inferred, text } from "../../support/explain.js";

const [zone, hostname] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];
const zonal = ["a", "b", "c"].map((id) => groupFacts(id, { labels: { [zone]: id } }));
const shape = (spec, app = "web", namespace = "default") => ({
  ...shapeOf({
    metadata: { name: "p", namespace, labels: { app } },
    spec: { containers: [{ resources: { requests: { cpu: "100m" } } }], ...spec },
  }),
  controller: "ReplicaSet",
  workload: app,
});
const apart = (topologyKey, term = {}) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey, labelSelector: { matchLabels: { app: "web" } }, ...term },
      ],
    },
  },
});
const spread = (whenUnsatisfiable) => ({
  topologySpreadConstraints: [{ topologyKey: hostname, whenUnsatisfiable }],
});
const volume = { volumes: [{ name: "v", persistentVolumeClaim: {} }] };

/** A node in each zone, each with one small pod. */
function threeNodes(spec, options = {}) {
  const run = story({ groups: zonal, ...options });
  for (const group of ["a", "b", "c"]) {
    run.node(0, group, { group });
    run.pod(1, `default/${group}`, shape(spec));
    run.bind(1, `default/${group}`, group);
  }
  return run;
}
const say = (run, at, reason, pod?) =>
  run.emit(at, "note", { by: "autoscaler", subject: "node/a", reason, message: "its words", pod });

test.each<any>([
  ["anti-affinity for good", apart(hostname)],
  ["anti-affinity for good", apart(zone)],
  ["anti-affinity for good", apart(hostname, { namespaceSelector: {} })],
  ["spread for good", spread("DoNotSchedule")],
  ["volume for good", volume],
  ["host-port for good", { containers: [{ ports: [{ hostPort: 80 }] }] }],
  ["no-place-to-move", spread("ScheduleAnyway")],
  ["no-place-to-move", apart(hostname, { namespaces: ["other"] })],
  ["no-place-to-move", apart("a-label-that-no-node-has")],
])("a node for whose pod the autoscaler finds no place is kept by %s, and never by a timer", (code, spec) => {
  const run = threeNodes(spec);
  say(run, 10, "no-place-to-move", "default/a");
  expect(inferred(run, "node/a")).toEqual([code]);
  expect(text(run, "node/a")).toMatch(code.startsWith("anti") ? /cannot move/ : /likely cause|not known/);
  expect(checkStuck(run.history)).toHaveLength(code.endsWith("good") ? 1 : 0);
});

test("another pod's anti-affinity is named as that pod's", () => {
  const run = story();
  for (const [name, own] of Object.entries({ a: shape({}), b: shape(apart(hostname), "db") })) {
    run.node(0, name);
    run.pod(1, `default/${name}`, own);
    run.bind(1, `default/${name}`, name);
  }
  expect(text(run, "node/a")).toContain("the required anti-affinity of default/b");
});

test("a pod's zonal anti-affinity does not keep it from another node of its own zone", () => {
  const run = threeNodes(apart(zone));
  run.node(2, "a2", { group: "a" });
  expect([inferred(run, "node/a"), inferred(run, "node/b")]).toEqual([
    ["unknown"],
    ["anti-affinity for good"],
  ]);
});

test("without the log, a rule is suspected only once the autoscaler has had time to mark the node", () => {
  const run = threeNodes(volume);
  run.emit(60, "tick");
  expect(text(run, "node/a")).toMatch(/not known whether it can go.*its volume/);
  run.emit(400, "tick");
  expect(checkStuck(run.history)).toMatchObject([
    { problem: expect.stringMatching(/likely cause.*volume[^]*also b/) },
  ]);
});

test("a timer is the cause while the autoscaler calls the node unneeded, and not from an old word", () => {
  const run = threeNodes(volume);
  say(run, 10, "unneeded");
  expect(inferred(run, "node/a")).toEqual(["not-unneeded-long-enough"]);
  run.emit(200, "tick");
  expect(inferred(run, "node/a")).toEqual(["unknown"]);
});

test.each<any>([
  ["1.32.7", 4000, "system-pod for good"],
  ["1.33.6", 600, "system-pod"],
  ["1.33.6", 4000, "unknown"],
  [null, 4000, "system-pod for good"],
])("in %s, a kube-system pod of %i s gives %s", (autoscaler, age, code) => {
  const run = threeNodes({}, { versions: { autoscaler } });
  run.pod(1, "kube-system/dns", shape({}, "dns"));
  run.bind(1, "kube-system/dns", "a");
  run.emit(age, "tick");
  expect(inferred(run, "node/a")).toEqual([code]);
  run.pod(age, "default/bare", { ...shape({}), controller: undefined });
  run.bind(age, "default/bare", "a");
  expect(inferred(run, "node/a").every((each) => each.endsWith("for good"))).toBe(true);
});

test.each([
  ["1.31.5", "utilisation"],
  ["1.32.7", "unknown"],
])("in %s, a node at the very threshold gives %s", (autoscaler, code) => {
  const run = threeNodes(
    { containers: [{ resources: { requests: { cpu: "2" } } }] },
    { versions: { autoscaler } },
  );
  expect(inferred(run, "node/a")).toEqual([code]);
});

test("stuck nodes are listed by cause, dearest first, each with its cost", () => {
  const run = story();
  run.node(0, "roomy", { group: "other" });
  const holders = {
    cheap: { localVolume: "v" },
    dear: { safeToEvict: "false" },
    busy: { requests: { cpu: 4 } },
  };
  for (const [name, pricePerHour] of Object.entries({ busy: 9, cheap1: 0.1, cheap2: 0.3, dear: 0.5 })) {
    run.emit(0, "node", { name, group: "web", pricePerHour, allocatable: { cpu: 4 } });
    run.emit(0, "node-state", { name, isReady: true, taints: [], marks: {} });
    run.pod(1, `default/${name}`, { requests: {}, ...holders[name.replace(/\d/, "")] });
    run.bind(1, `default/${name}`, name);
  }
  expect(text(run)).toMatch(
    /^Node dear .*\$365 a month[^]*Node cheap2 .*\$219 a month.* 1 more node; the 2 together cost \$292[^]*also cheap1, \$73.00 a month: default\/cheap1 has local[^]*Node busy/,
  );
});

test("the nearest of 16 groups comes first", () => {
  const allocatable = { ...groupFacts("").allocatable, "nvidia.com/gpu": 1 };
  const gpu = groupFacts("gpu", { allocatable, taints: [{ key: "gpu", effect: "NoSchedule" }] });
  const run = story({ groups: [...names("g", 15).map((id) => groupFacts(id)), gpu] });
  run.pod(0, "default/p", { requests: { "nvidia.com/gpu": 2 } });
  expect(text(run, "pod/p")).toMatch(
    /fits no group. In gpu: taint gpu is not tolerated, and too little nvidia.com\/gpu.*13 more groups/,
  );
});

test("a DaemonSet takes room only in the groups that it runs in, and only while it is there", () => {
  const run = story({ groups: [groupFacts("web"), groupFacts("db")] });
  run.pod(0, "default/p", { requests: { cpu: 3.5 } });
  const agent = (nodeSelector?) => ({ id: "default/agent", shape: { requests: { cpu: 1 }, nodeSelector } });
  run.emit(9, "daemon-set", agent());
  expect(text(run, "pod/p")).toContain("the DaemonSet default/agent takes 1 core of a node's 4 cores");
  run.emit(9, "daemon-set", agent({ pool: "web" }));
  expect(text(run, "pod/p")).toContain("it fits db;");
  run.emit(9, "daemon-set", { id: "default/agent" });
  expect(text(run, "pod/p")).toContain("it fits web, db;");
});

test("a DaemonSet's pod is listed once the scheduler turns it down", () => {
  const run = story();
  run.pod(0, "default/logs-x", { controller: "DaemonSet", workload: "logs" });
  expect(text(run)).not.toContain("logs-x");
  run.emit(1, "note", {
    by: "scheduler",
    subject: "pod/default/logs-x",
    reason: "",
    message: "Too many pods",
  });
  expect(text(run)).toMatch(/logs-x[^]*adds no node for a DaemonSet's pod/);
  run.emit(200, "tick");
  expect(checkStuck(run.history)).toHaveLength(1);
  expect(run.end(200).summary.join(" ")).toContain("1 pod of the DaemonSet logs could not be scheduled");
  expect(text(run, "ds/logs")).toContain("0 pods on nodes, and 1 waiting");
});

test.each([
  `node(s) didn't match pod affinity rules; predicateName=InterPodAffinity; reasons: node(s) didn't match pod affinity rules; debugInfo=`,
  `can't schedule pod default/p: predicate "InterPodAffinity" didn't pass (predicateReasons=[node(s) didn't match pod affinity rules]; debugInfo=nodeName: "t")`,
])("the log's word on a group wins over our finding that the pod fits, and is kept once: %s", (error) => {
  const run = story();
  run.pod(0, "default/p");
  const start = new Date(2026, 0, 2).getTime();
  const read = autoscalerLogReader({
    emit: ({ at, type, ...rest }) => run.emit(at, type, rest),
    clock: { wallMs: () => start + 60_000, time: (ms = start + 60_000) => (ms - start) / 1000 },
  } as any);
  for (const second of ["00", "10", "30", "40"])
    read(
      `I0102 00:00:${second}.000000 1 o.go:1] Pod default/p can't be scheduled on web, predicate checking error: ${error}`,
    );
  expect(run.events.filter(({ type }) => type === "turned-down")).toMatchObject([{ at: 30 }]);
  expect(text(run, "pod/p")).toContain("it fits no group. In web: node(s) didn't match pod affinity rules.");
});

test("a workload is found as kubectl would name it, and a mistyped one gets the nearest", () => {
  const run = threeNodes(apart(hostname));
  for (const subject of ["deployment/web", "deploy/default/web", "Deployment.apps/web", "workload/web"])
    expect(text(run, subject)).toMatch(/3 pods on nodes[^]*anti-affinity/);
  for (const subject of ["deployment/wbe", "statefulset/web", "web"])
    expect(() => text(run, subject)).toThrow("the nearest is deployment/default/web");
  run.pod(5, "shop/x", shape({}, "web", "shop"));
  expect(() => text(run, "deployment/web")).toThrow(/ambiguous.*deployment\/shop\/web/);
});

test("a rule is not blamed if the room came after the autoscaler's verdict, or is too little for all the pods", () => {
  const late = threeNodes(volume);
  say(late, 10, "no-place-to-move", "default/a");
  for (const id of ["default/b", "default/c"]) late.emit(100, "pod-ended", { id, how: "deleted" });
  const tight = story();
  for (const node of ["a", "b"]) tight.node(0, node);
  for (const [id, node, cpu] of [
    ["x", "a", 0.9],
    ["y", "a", 0.9],
    ["z", "b", 3],
  ]) {
    tight.pod(1, `default/${id}`, { requests: { cpu }, hasVolumeClaims: true } as any);
    tight.bind(1, `default/${id}`, node);
  }
  say(tight, 10, "no-place-to-move", "default/y");
  expect([inferred(late, "node/a"), inferred(tight, "node/a")]).toEqual([
    ["no-place-to-move"],
    ["no-room-together"],
  ]);
});

test.each<any>([
  ["its pod has nowhere to go", { safeToEvict: "false" }, {}],
  [
    "it is busy",
    { requests: { cpu: 4 } },
    { "cluster-autoscaler.kubernetes.io/scale-down-disabled": "true" },
  ],
  ["the autoscaler has halted", {}, {}, true],
])("a node is not priced as stuck if %s", (_, pod, marks, isHalted = false) => {
  const run = story();
  run.node(0, "a", { marks });
  run.pod(1, "default/p", { requests: { cpu: 0.1 }, ...pod });
  run.bind(1, "default/p", "a");
  run.emit(2, "status", { isHalted, groups: {} });
  expect(run.end(9).stuck).toEqual([]);
});

test("an expendable pod takes no room and blocks no drain", () => {
  const run = threeNodes({});
  for (const node of ["a", "b", "c"]) {
    run.pod(2, `default/pad-${node}`, {
      requests: { cpu: 3.9 },
      priority: -100,
      safeToEvict: "false",
    } as any);
    run.bind(2, `default/pad-${node}`, node);
  }
  expect(inferred(run, "node/a")).toEqual(["unknown"]);
});

test("one workload's troubles are not another's, and the result lists each waiting workload with its own cause", () => {
  const run = threeNodes({});
  run.emit(2, "wanted", { workload: "other", count: 5 });
  run.pod(2, "default/zonal", { workload: "zonal", nodeSelector: { [zone]: "a" } } as any);
  run.pod(2, "default/huge", { workload: "huge", requests: { cpu: 99 } } as any);
  run.pod(2, "default/gated", { workload: "gated", gate: "quota" } as any);
  const decide = (at, kind, group, subject?) =>
    run.emit(at, "decision", {
      channel: "event",
      kind,
      group,
      subject,
      reason: "STOCKOUT",
      message: `${group} STOCKOUT`,
    });
  decide(5, "failure", "b");
  decide(500, "scale-up", "a", "pod/default/zonal");
  run.bind(510, "default/zonal", "a");
  expect(text(run, "deployment/web") + text(run, "deployment/zonal")).not.toMatch(/not created|b STOCKOUT/);
  expect(inferred(run, "group/a")).not.toContain("fallback");
  expect(run.end(600).waiting.map(({ cause }) => cause)).toEqual(["fits-no-group", "gated"]);
});

test.each([
  [1, "1 pod never got a node: it fits no group."],
  [2, "2 pods never got a node. The cause, for each: it fits no group."],
])("the summary gives the one cause of %i waiting pods", (count, sentence) => {
  const run = threeNodes({});
  for (const id of names("default/huge", count))
    run.pod(2, id, { workload: "huge", requests: { cpu: 99 } } as any);
  expect(run.end(600).summary.join(" ")).toContain(sentence);
});
