import { expect, test } from "vitest";
import { explainSubject } from "../../../src/testbed/judge/explain/subject.js";
import { checkStuck } from "../../../src/testbed/run/doctor/stuck.js";
import { groupFacts, story } from "../../support/events.js";

const codes = ({ history }, subject) => explainSubject(history, subject)[0].reasons.map(({ code }) => code);
const marked = { taints: ["DeletionCandidateOfClusterAutoscaler"] };
const small = { requests: { cpu: 0.1 } };

test.each<any>([
  ["no-controller", { pod: { controller: undefined } }],
  ["no-controller", { pod: { controller: "Workflow" } }],
  ["local-storage", { pod: { localVolume: "scratch" } }],
  ["not-unneeded-long-enough", { pod: { localVolume: "scratch", safeToEvict: "true" } }],
  [
    "not-unneeded-long-enough",
    { pod: { localVolume: "scratch" }, flags: ["--skip-nodes-with-local-storage=false"] },
  ],
  ["not-safe-to-evict", { pod: { safeToEvict: "false" } }],
  ["on-completion", { pod: { safeToEvict: "on-completion" } }],
  ["system-pod", { id: "kube-system/p" }],
  [
    "disruption-budget",
    {
      pod: { labels: { app: "a" } },
      event: ["budget", { id: "default/b", matchLabels: { app: "a" }, allowed: 0 }],
    },
  ],
  ["utilisation", { pod: { requests: { cpu: 3 } } }],
  ["no-place-to-move", { pod: { nodeSelector: { disk: "ssd" } } }],
  ["min-size", { group: { min: 2 } }],
  ["scale-down-off", { flags: ["--scale-down-enabled=false"] }],
  [
    "scale-down-disabled",
    { node: { marks: { "cluster-autoscaler.kubernetes.io/scale-down-disabled": "true" } } },
  ],
  ["unready-disabled", { node: { isReady: false }, flags: ["--scale-down-unready-enabled=false"] }],
  ["not-unready-long-enough", { node: { isReady: false } }],
  ["being-deleted", { node: { taints: ["ToBeDeletedByClusterAutoscaler"] } }],
  ["not-autoscaled", { node: { group: "gone" } }],
  ["halted", { event: ["status", { isHalted: true, groups: {} }] }],
  [
    "cooldown",
    {
      flags: ["--scale-down-unneeded-time", "0s"],
      event: ["decision", { channel: "log", kind: "scale-up", group: "web", reason: "", message: "" }],
    },
  ],
  ["resource-minimum", { flags: ["--scale-down-unneeded-time=0s", "--cores-total=8:100"] }],
  [
    "atomic",
    {
      group: { behaviour: { autoscalingOptions: { zeroOrMaxNodeScaling: true, scaleDownUnneededTime: 0 } } },
    },
  ],
])("a node is kept by %s", (code, { id = "default/p", pod, node, group, flags = [], event }) => {
  const run = story({ autoscalerFlags: flags, groups: [groupFacts("web", group)] });
  run.node(0, "other");
  run.node(0, "n", { ...marked, ...node });
  run.pod(1, id, { ...small, ...pod });
  run.bind(1, id, "n");
  if (event) run.emit(2, event[0], event[1]);
  expect(codes(run, "node/n")).toEqual([code]);
});

const verdict = (message) => [
  "note",
  { by: "scheduler", subject: "pod/default/p", reason: "Unschedulable", message },
];
const instances = (extra) => [
  "instances",
  { groups: { web: { booting: 0, neverRegister: 0, failed: {}, examples: {}, ...extra } } },
];

test.each<any>([
  ["fits-no-group", true, { pod: { requests: { cpu: 64 } } }],
  ["max-size", true, { group: { max: 0 } }],
  [
    "backoff",
    false,
    { event: ["status", { isHalted: false, groups: { web: { isHealthy: true, backoff: "STOCKOUT" } } }] },
  ],
  [
    "unbound-claim",
    true,
    { event: verdict("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.") },
  ],
  ["expendable", true, { pod: { priority: -11 } }],
  ["gated", true, { pod: { gate: "quota" } }],
  ["too-new", false, { flags: ["--new-pod-scale-up-delay=5m"] }],
  ["dra-from-zero", true, { pod: { hasDeviceClaims: true }, group: { hasDevices: true } }],
  [
    "taint-never-lifted",
    true,
    { flags: ["--startup-taint=agent"], group: { taints: [{ key: "agent", effect: "NoSchedule" }] } },
  ],
  ["never-registers", true, { event: instances({ neverRegister: 1 }) }],
  ["booting", false, { event: instances({ booting: 1 }) }],
])("a pod waits for %s, which doctor reports: %s", (code, isReported, { pod, group, flags = [], event }) => {
  const run = story({ autoscalerFlags: flags, groups: [groupFacts("web", group)] });
  run.pod(1, "default/p", { ...small, ...pod });
  run.emit(60, event?.[0] ?? "tick", event?.[1]);
  expect(codes(run, "pod/default/p")).toContain(code);
  expect(checkStuck(run.history)).toHaveLength(isReported ? 1 : 0);
});

test("a subject that was not seen is refused, with the nearest", () => {
  expect(() => explainSubject(story().history, "group/wep")).toThrow(/the nearest is group\/web/);
});

test.each([
  [{}, true],
  [{ nodeSelector: { pool: "web" } }, false],
])(
  "a scale-up soon after a failure is a fallback only if the waiting pods can use it: %j",
  (shape, isFallback) => {
    const run = story({ groups: [groupFacts("web"), groupFacts("other")] });
    run.pod(0, "default/p", shape);
    const decide = (at, kind, group) =>
      run.emit(at, "decision", { channel: "log", kind, group, reason: "x", message: group });
    decide(10, "scale-up", "web");
    decide(20, "failure", "web");
    decide(30, "scale-up", "other");
    expect(run.end(60).summary.join(" ").includes("fell back to other")).toBe(isFallback);
  },
);
