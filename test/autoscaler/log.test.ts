import { expect, test } from "vitest";
import { createLogReader } from "../../src/autoscaler/log-reader.js";
import { createLogParser } from "../../src/autoscaler/log-record.js";
import { understand } from "../../src/autoscaler/words.js";

const now = new Date(2027, 0, 1, 12).getTime();
const info = (text) => `I0101 11:00:00.250000   30128 file.go:1] ${text}`;
const error = (text) => `E${info(text).slice(1)}`;
const structured = (phrase, pairs) => info(`"${phrase}" iterationId="0a21eb49-7" ${pairs}`);

function records(...lines) {
  const parse = createLogParser(() => now);
  return lines.flatMap((entry) => entry.split("\n")).flatMap((line) => parse(line) ?? []);
}
const said = (...lines) => records(...lines).flatMap(createLogReader());

const refusal = `can't schedule pod default/p: predicate "NodeResourcesFit" didn't pass (predicateReasons=[Insufficient cpu]; debugInfo=nodeName: "t")`;
const eviction = "failed to evict pod default/p within allowed timeout (last error: two budgets)";
const drain = `Failed to drain node /n-1, due to following errors: [${eviction}]`;

test.each([
  [
    `Failed adding 3 nodes (2 unseen previously) to group web due to OutOfResource.STOCKOUT; errorMessages=[]string{"x"}`,
    "Failed adding nodes to group",
    `instancesCount=3 previouslyUnseenInstancesCount=2 nodeGroupId="web" errorCode="OutOfResource.STOCKOUT" errorMessages=["it is used up"]`,
    { kind: "failure", group: "web", count: 2, reason: "STOCKOUT" },
  ],
  [
    "Scale-up timed out for node group web after 15m4s",
    "Scale-up timed out for node group after",
    `nodeGroupName="web" duration="15m4s"`,
    { kind: "failure", group: "web", reason: "timeout" },
  ],
  [
    "Disabling scale-up for node group web until 2027-01-01 11:05:00 +0000 UTC; errorClass=Other; errorCode=timeout",
    "Disabling scale-up for node group",
    `nodeGroupId="web" backoffUntil="2027-01-01 11:05:00 +0000 UTC" errorClass="Other" errorCode="timeout"`,
    { kind: "backoff", group: "web", reason: "timeout" },
  ],
  [
    "Removing 2 unregistered nodes for node group web",
    "Removing unregistered nodes for node group",
    `nodesCount=2 nodeGroupId="web"`,
    { kind: "give-up", group: "web", count: 2 },
  ],
  [
    `Scale-down: removing empty node "n-1"`,
    "Scale-down: removing empty node",
    `node="n-1"`,
    { kind: "scale-down", subject: "node/n-1", reason: "empty" },
  ],
  [
    "Scale-down: removing node n-1, utilization: {0.1 0 0 cpu 0.1}, pods to reschedule: p",
    "Scale-down: removing node",
    `node="n-1" utilization={"CpuUtil":0.1,"ResourceName":"cpu"} podsToReschedule="p"`,
    { kind: "scale-down", subject: "node/n-1", reason: "underused" },
  ],
  [
    `Scale-down: couldn't delete node "n-1" with drain, prepareNodeForDeletion failed, status error: ${drain}`,
    "Scale-down: couldn't delete node with drain",
    `node="n-1" statusErr="prepareNodeForDeletion failed" err="${drain}"`,
    { kind: "failed-removal", subject: "node/n-1", message: `removing n-1 failed: ${eviction}` },
  ],
  [
    "Error while adding ToBeDeletedByClusterAutoscaler taints on node n-1: denied",
    "Error while adding taints on node",
    `taints="ToBeDeletedByClusterAutoscaler" node="n-1" err="denied"`,
    { kind: "failed-removal", message: "removing n-1 failed: denied" },
  ],
  [
    "Max total nodes in cluster reached: 5. Current number of ready nodes: 5",
    "Max total nodes in cluster reached",
    "maxNodesTotal=5 readyNodesCount=5",
    { subject: "cluster", reason: "max-nodes-total", message: "Max total nodes in cluster reached: 5" },
  ],
  [
    `Pod default/p can't be scheduled on web, predicate checking error: ${refusal}`,
    "Pod can't be scheduled, predicate checking",
    `pod="default/p" nodeGroupId="web" err=${JSON.stringify(refusal)}`,
    { type: "turned-down", pod: "default/p", group: "web", message: "Insufficient cpu" },
  ],
  [
    "Node n-1 cannot be removed: not enough pod disruption budget to move default/p",
    "Node cannot be removed",
    `node="n-1" err="not enough pod disruption budget to move default/p"`,
    { subject: "node/n-1", reason: "disruption-budget" },
  ],
  [
    "Node n-1 is not suitable for removal: can reschedule only 0 out of 2 pods",
    "Node is not suitable for removal",
    `node="n-1" err="can reschedule only 0 out of 2 pods"`,
    { subject: "node/n-1", reason: "no-place-to-move" },
  ],
  [
    "Node n-1 unremovable: cpu requested (75% of allocatable) is above the scale-down utilization threshold",
    "Node unremovable: resource utilization is above the scale-down utilization threshold",
    `node="n-1" resource="cpu" utilization=75`,
    { subject: "node/n-1", reason: "utilisation", message: expect.stringContaining("cpu requested (75% of") },
  ],
  [
    "Node n-1 has active on-completion pods, delaying scale down",
    "Node has active on-completion pods, delaying scale down",
    `node="n-1"`,
    { subject: "node/n-1", reason: "on-completion" },
  ],
  [
    "Skipping n-1 - node group min size reached (current: 1, min: 1)",
    "Skipping node - node group min size reached",
    `nodeName="n-1"`,
    { subject: "node/n-1", reason: "min-size" },
  ],
  [
    "Skipping n-1 from delete consideration - the node is marked as no scale down",
    "Skipping node from delete consideration - it is marked as no scale down",
    `node="n-1"`,
    { subject: "node/n-1", reason: "scale-down-disabled" },
  ],
  [
    "Skipping scale down of n-1 in this batch - would violate minimum limits",
    "Skipping scale down for node in this batch - would violate minimum limits",
    `node="n-1"`,
    { subject: "node/n-1", reason: "resource-minimum" },
  ],
  [
    "Node n-1 may be removed",
    "Node may be removed",
    `node="n-1"`,
    { subject: "node/n-1", reason: "unneeded" },
  ],
  [
    "n-1 was unneeded for 10s",
    "Node is unneeded",
    `nodeName="n-1" duration="10s"`,
    { subject: "node/n-1", reason: "unneeded", message: "was unneeded for 10s" },
  ],
  [
    "Skipping scale down for 2 nodes from node group web, all 3 nodes have to be scaled down atomically",
    "Skipping scale down for nodes from node group, all nodes have to be scaled down atomically",
    `nodesCount=2 nodeGroupId="web" nodeGroupSize=3`,
    { subject: "group/web", reason: "atomic" },
  ],
  [
    "Expanding Node Group web would waste 97.50% CPU, 100.00% Memory, 98.75% Blended",
    "Expanding Node Group would waste resources",
    `nodeGroupId="web" wastedCpuPercent=97.5 wastedMemoryPercent=100`,
    { subject: "group/web", message: expect.stringMatching(/would waste 97.50?% CPU/) },
  ],
  [
    "priority expander: web chosen as the highest available",
    "Priority expander: chose the highest available node group",
    `nodeGroupId="web"`,
    { subject: "group/web", reason: "expander" },
  ],
])("a sentence and its structured form tell the same: %s", (sentence, phrase, pairs, expected) => {
  expect(said(info(sentence))).toMatchObject([expected]);
  expect(said(structured(phrase, pairs))).toMatchObject([expected]);
});

const sentencePlan = "[{a 1->3 (max: 9)} {b 2->3 (max: 9)}]";
const setting = (group) => structured("Scale-up: setting group size", `nodeGroupId="${group}" size=3`);

test.each([
  [
    info(`Final scale-up plan: ${sentencePlan}`),
    ...["a", "b"].map((group) => info(`Scale-up: setting group ${group} size to 3`)),
  ],
  [structured("Final scale-up plan", `scaleUpInfos="${sentencePlan}"`), setting("a"), setting("b")],
  [
    structured(
      "Executing final scale-up plan",
      `scaleUpInfos=[{"Group":{},"CurrentSize":1,"NewSize":3,"MaxSize":9},{"Group":{},"CurrentSize":2,"NewSize":3,"MaxSize":9}]`,
    ),
    setting("a"),
    setting("b"),
  ],
])("a scale-up has the group that was set, and the size before from the plan: %s", (...lines) => {
  expect(said(...lines)).toMatchObject([
    { kind: "scale-up", group: "a", count: 2, message: "a from 1 to 3 nodes" },
    { kind: "scale-up", group: "b", count: 1, message: "b from 2 to 3 nodes" },
  ]);
});

test("an error that no rule knows is quoted alike in both forms of the log", () => {
  const quoted = said(
    error("Failed to scale up: no quota"),
    error(`"Failed to scale up" err="no quota" iterationId="a-1"`),
    error(`"Failed to scale up" err=<\n\tno\n\tquota\n > iterationId="a-1"`),
  );
  expect(quoted).toEqual(
    Array(3).fill({ type: "autoscaler-error", message: "Failed to scale up: no quota", failsLoop: false }),
  );
});

test.each([
  ["Something new went wrong", true],
  [`"Failed to parse pod annotation" err="bad" pod="default/p"`, false],
])("an error of the main loop fails that loop, unless it is known not to: %s", (text, failsLoop) => {
  expect(said(error(text).replace("file.go", "static_autoscaler.go"))).toMatchObject([{ failsLoop }]);
});

test.each([
  ["Failed to process unschedulable pods: boom", [{ failsLoop: true }]],
  [`"Error while trying to delete nodes" nodeGroupId="web" err="boom"`, [{ failsLoop: false }]],
  ["No node group for node n-1, skipping", []],
])("below the level of an error, only the main loop's failures count: %s", (text, expected) => {
  expect(said(info(text).replace("file.go", "static_autoscaler.go"))).toMatchObject(expected);
});

test("an error whose phrase is known and whose keys are not is still an error", () => {
  expect(said(error(`"Scale-down: couldn't delete empty node" err="boom" machine="n-1"`))).toEqual([
    {
      type: "autoscaler-error",
      message: "Scale-down: couldn't delete empty node: boom (machine=n-1)",
      failsLoop: false,
    },
  ]);
});

test.each([
  "Failed to scale up: max node total count already reached",
  `"Failed to scale up" err="max node total count already reached"`,
  "not scaling atomic group web because not all nodes are candidates, target size: 3",
  `"Not scaling atomic group because not all nodes are candidates" nodeGroupId="web"`,
])("a limit that the user set is no error, though it is logged as one: %s", (text) => {
  expect(said(error(text)).filter(({ type }) => type === "autoscaler-error")).toEqual([]);
});

test("a record has its time, also over New Year, and a sentence may begin with a quote", () => {
  expect(records(`I1231 23:59:59.500000 1 f.go:1] "quoted" and more`, "noise")).toMatchObject([
    { wallMs: new Date(2027, 0, 1).getTime() - 500, message: `"quoted" and more`, file: "f.go" },
  ]);
});

test("a warning among its Events is an error unless a rule knows it", () => {
  const warn = (message, subject?) => understand({ message, fields: {}, isError: true }, "event", subject);
  expect(warn("Cluster is unhealthy")).toEqual([]);
  expect(warn(`failed to drain and delete node: ${drain}`, "node/n-1")).toMatchObject([
    { kind: "failed-removal", message: `removing n-1 failed: ${eviction}` },
  ]);
  expect(warn("something new", "node/n-1")).toEqual([
    { type: "autoscaler-error", message: "node/n-1: something new", failsLoop: false },
  ]);
});
