import { expect, test } from "vitest";
import { shapeOf } from "../../../src/testbed/run/observe/pod-shape.js";
import { groupFacts, story } from "../../support/events.js";
import { inferred, text } from "../../support/explain.js";

const zone = "topology.kubernetes.io/zone";
const zonal = (zones) => zones.map((id) => groupFacts(id, { labels: { [zone]: id } }));
const spanning = (more = {}) =>
  groupFacts("web", {
    offerings: ["a", "b", "c"].map((id) => ({
      place: `/${id}`,
      labels: { [zone]: id },
      allocatable: groupFacts("").allocatable,
    })),
    ...more,
  });
const backoff = (run, group) =>
  run.emit(50, "status", { isHalted: false, groups: { [group]: { isHealthy: true, backoff: "STOCKOUT" } } });

function withVolumeInC(groups) {
  const run = story({ groups });
  run.emit(0, "shape", { id: -1, shape: { requests: { cpu: 1 }, hasVolumeClaims: true } });
  run.emit(0, "pod", { id: "default/db", shape: -1, workload: "db", claims: ["default/data"] });
  run.emit(0, "volume", {
    claim: "default/data",
    terms: [{ matchExpressions: [{ key: zone, operator: "In", values: ["c"] }] }],
  });
  run.emit(60, "tick");
  return run;
}

test("a volume in a zone that no group offers is named", () => {
  expect(text(withVolumeInC(zonal(["a"])), "pod/db")).toContain(
    "it fits no group. In a: its volume default/data is in zone c. Add a group there",
  );
});

test("a group that spans zones is told to split for a volume, unless that zone has no capacity", () => {
  const run = withVolumeInC([spanning()]);
  for (const id of ["a", "b"]) run.node(0, id, { place: `/${id}` });
  expect(run.end(90).waiting[0]).toMatchObject({
    cause: "mixed-group",
    message: expect.stringMatching(/is in zone c.*web offers zone c, but .* those are in a and b/),
  });
  expect(withVolumeInC([spanning({ zoneCapacities: { c: 0 } })]).end(90).waiting[0].cause).toBe(
    "zone-capacity",
  );
});

/** One pod runs in each of these zones, and another waits. */
function spreadOver(zones, constraint, groups = zonal(["a", "b", "c"])) {
  const run = story({ groups });
  const labels = { app: "web" };
  const spread = {
    topologyKey: zone,
    maxSkew: 1,
    whenUnsatisfiable: "DoNotSchedule",
    labelSelector: { matchLabels: labels },
    ...constraint,
  };
  const shape = shapeOf({
    metadata: { name: "p", labels },
    spec: { containers: [], topologySpreadConstraints: [spread] },
  });
  for (const id of zones) {
    run.node(0, id, { group: id });
    run.pod(0, `default/${id}`, shape as any);
    run.bind(0, `default/${id}`, id);
  }
  run.pod(1, "default/p", shape as any);
  backoff(run, "c");
  return run;
}

test("a spread that needs a zone whose group is in backoff says both, and the pod is not set aside", () => {
  const { waiting, setAside } = spreadOver(["a", "b"], { minDomains: 3 }).end(900);
  expect([waiting[0].message, setAside]).toEqual([
    "its topology spread lets it run only in zone c; c is in backoff after STOCKOUT",
    [],
  ]);
});

test.each<any>([[{}], [{ minDomains: 3, maxSkew: 2 }], [{ minDomains: 3, nodeTaintsPolicy: "Honor" }]])(
  "a spread with %j is not said to confine the pod",
  (constraint) => expect(inferred(spreadOver(["a", "b"], constraint), "pod/p")).not.toContain("spread-zone"),
);

test("a spread that needs more zones than the groups have fits no group", () => {
  expect(text(spreadOver(["a", "b"], { minDomains: 3 }, zonal(["a", "b"])), "pod/p")).toContain(
    "has minDomains 3, and its nodes are in only 2 zones",
  );
});

test.each<any>([
  ["never-preempts for good", -20, true],
  ["fits", -20, false],
  ["fits", 0, true],
])(
  "%s is the cause behind a pod of priority %i, if the waiting pod's never preempting is %s",
  (code, priority, neverPreempts) => {
    const run = story();
    run.node(0, "n");
    run.pod(0, "default/filler", { requests: { cpu: 3 }, priority } as any);
    run.bind(0, "default/filler", "n");
    run.pod(1, "default/p", { requests: { cpu: 3 }, neverPreempts } as any);
    run.emit(100, "tick");
    expect(inferred(run, "pod/p")).toEqual([code]);
  },
);

test.each([
  ["1 max cluster cpu limit reached", "on cpu. Raise the maximum of --cores-total."],
  [
    "2 max cluster cpu, memory limit reached, 1 Insufficient cpu",
    "on cpu and memory. Raise the maximum of --cores-total and --memory-total.",
  ],
  [
    '1 exceeded quota: "cluster-wide", resources: memory, 3 Insufficient cpu',
    "on memory. Raise the maximum of --memory-total.",
  ],
  ['1 exceeded quota: "team", resources: cpu', "on cpu. Raise the maximum of the quota team."],
])("the refusal %j names the limit", (message, words) => {
  const run = story();
  run.pod(0, "default/p");
  run.emit(30, "decision", {
    channel: "event",
    kind: "refusal",
    subject: "pod/default/p",
    reason: "",
    message,
  });
  expect(text(run, "pod/p")).toContain(words);
});

test("a DaemonSet's pod is told which resource to free", () => {
  const run = story();
  run.pod(0, "default/p", { controller: "DaemonSet" });
  run.emit(1, "note", {
    by: "scheduler",
    subject: "pod/default/p",
    reason: "",
    message: "0/2 nodes are available: 1 Insufficient memory, 1 Too many pods.",
  });
  expect(text(run, "pod/p")).toContain("Free some memory and places for pods on that node");
});

test("a group that lacks the label by which a volume names its zone is told to add it", () => {
  const run = withVolumeInC(zonal(["c"]));
  const key = "topology.ebs.csi.aws.com/zone";
  run.emit(60, "volume", {
    claim: "default/data",
    terms: [{ matchExpressions: [{ key, operator: "In", values: ["c"] }] }],
  });
  expect(text(run, "pod/db")).toContain(`by the label ${key}, which the group lacks. Add that label`);
});

test("a nominated pod waits for others to stop only while some do", () => {
  const run = story();
  run.node(0, "n");
  run.pod(0, "default/victim");
  run.bind(0, "default/victim", "n");
  run.pod(1, "default/p");
  run.emit(9, "pod-nominated", { id: "default/p", node: "n" });
  expect(text(run, "pod/p")).toContain("has yet to bind it");
  run.emit(9, "pod-ended", { id: "default/victim", how: "preempted", isStopping: true });
  expect(text(run, "pod/p")).toContain("waits for the pods that it preempted");
  run.emit(9, "status", { isHalted: true, groups: {} });
  expect(text(run, "pod/p")).toContain("nothing is scaled");
});

test("a pod on which the scheduler is silent is not set aside", () => {
  const run = story();
  run.pod(0, "default/p", { hasDeviceClaims: true } as any);
  expect(run.end(600)).toMatchObject({ waiting: [{ cause: "not-queued" }], setAside: [] });
});
