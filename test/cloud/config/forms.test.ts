import { describe, expect, test } from "vitest";
import { nodeManifest } from "../../../src/cloud/fleet/node-manifest.js";
import { configOf, load, settings, sizeKey, template, yamlOf } from "../../support/builders.js";

const config = yamlOf(settings());
const [a, b] = [template("a", { max: 5 }), template("b")];
const clean = configOf([a, b]).groups;
const configMap = (name, data) => yamlOf({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
const node = (body) => `kind: Node\nmetadata: {name: t, labels: {pool: a}}\n${body}`;

describe("the same groups come from", () => {
  const anchored = `
kind: List
items:
  - &base
    kind: Node
    metadata: {labels: {pool: a}, annotations: {${sizeKey("max-count")}: 5}}
    status: {capacity: {cpu: 4, memory: 16Gi, pods: 110}}
  - <<: *base
    metadata: {labels: {pool: b}}`;
  test.each(
    Object.entries({
      "a List": yamlOf({ kind: "List", items: [a, b] }),
      "a NodeList whose items have no kind": yamlOf({
        kind: "NodeList",
        items: [a, b].map((item) => ({ ...item, kind: undefined })),
      }),
      "a mix, with a leading --- and empty documents": `---\n# nothing\n---\n${yamlOf(a, { kind: "List", items: [b] })}---\n`,
      "tab-indented JSON": JSON.stringify({ kind: "List", items: [a, b] }, null, "\t"),
      "CRLF and a byte-order mark": `\uFEFF${yamlOf(a, b).replaceAll("\n", "\r\n")}`,
      "CR line ends": yamlOf(a, b).replaceAll("\n", "\r"),
      "anchors, merge keys, unquoted numbers and no names": anchored,
      "allocatable alone": yamlOf(a, b).replaceAll("capacity", "allocatable"),
    }),
  )("%s", (_, text) => {
    expect(load(config, text).groups).toEqual(clean);
    const maps = `${configMap("kwok-provider-config", { config })}---\n${configMap("kwok-provider-templates", { templates: text })}`;
    expect(load(maps).groups).toEqual(clean);
  });
});

test.each([
  ["a: 1\nkind:\u00a0Node\nb: 2", /line 2: .*no-break space/],
  ["nodes:\n\u00a0\u00a0skipTaint: true", /line 2: .*no-break space/],
  ["kind: configmap\ndata: {}", /no provider config found[^]*kind "configmap"/],
])("the cause of %j being refused is named", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("unquoted scalars keep their spelling", () => {
  const text = `kind: Node
metadata:
  labels: {pool: 1.10, spot: no, zip: 0123, day: 2024-01-02, role: }
spec: {taints: [{key: gpu, value: true, effect: NoSchedule}]}
status: {capacity: {cpu: 0.5, pods: 110, memory: 1e9}}`;
  const [group] = load(`${config}partitions: [x, y, 1]`, text).groups;
  expect(group.id).toBe("1.10");
  expect(group.template.labels).toEqual({
    pool: "1.10",
    spot: "no",
    zip: "0123",
    day: "2024-01-02",
    role: "",
  });
  expect(group.template.taints[0]).toEqual({ key: "gpu", value: "true", effect: "NoSchedule" });
  expect(group.template.status.allocatable).toEqual({ cpu: "0.5", pods: "110", memory: "1e9" });
});

test("sizes default to 0, 200 and the minimum, and the name annotation wins", () => {
  const named = template("c");
  named.metadata.annotations[sizeKey("name")] = "renamed";
  const { groups } = configOf([template("a"), template("b", { min: 3 }), template("b", { min: 9 }), named]);
  expect(groups.map(({ id, min, max, desired }) => [id, min, max, desired])).toEqual([
    ["a", 0, 200, 0],
    ["b", 3, 200, 3],
    ["renamed", 0, 200, 0],
  ]);
});

test.each(["fromNodeAnnotationKey", "fromNodeLabelAnnotation", "fromNodeAnnotation"])(
  "%s groups by annotation",
  (key) => {
    const annotated = template("a");
    annotated.metadata.annotations.team = "blue";
    const { groups, warnings } = configOf([annotated], { nodegroups: { [key]: "team" } });
    expect([groups[0].id, warnings]).toEqual(["blue", []]);
  },
);

test.each([
  [{ nodes: { gpuConfig: { gpuLabelKey: "gpu", availableGPUTypes: { k80: {}, p100: null } } } }],
  [{ nodes: { gpuConfig: { gpuLabelKey: "gpu", availableGPUTypes: ["k80", "p100"] } } }],
  [{ nodes: { gpuConfig: { gpuLabelKey: "gpu" } }, availableGPUTypes: { k80: {}, p100: {} } }],
])("GPU types are read from %j", (extra) => {
  expect(configOf([a], extra).settings).toMatchObject({ gpuLabel: "gpu", gpuTypes: ["k80", "p100"] });
});

test("null sections and the kwok block are accepted in silence", () => {
  expect(configOf([a], { nodes: null, kwok: {}, simulation: null }).warnings).toEqual([]);
});

test("a configmap.key that does not exist falls back to templates", () => {
  const maps = configMap("kwok-provider-templates", { templates: yamlOf(a, b) });
  const result = load(yamlOf(settings({ configmap: { key: "other" } })), maps);
  expect(result.groups).toEqual(clean);
  expect(result.warnings).toEqual([expect.stringMatching(/no key "other", so "templates" is read/)]);
});

test.each([
  [{ apiVersion: "v1alpha" }, a, /apiVersion: "v1alpha".*"v1alpha1"/],
  [{ apiVersion: undefined }, a, /apiVersion: missing/],
  [{ nodes: { skipTaints: true } }, a, /nodes.skipTaints: .*nearest known one is "skipTaint"/],
  [
    { nodegroups: { fromNodeLabelKey: "kubernetes.io/hostname" } },
    template("a", { labels: { "kubernetes.io/hostname": "h" } }),
    /own hostname/,
  ],
  [
    { nodes: { gpuConfig: { gpuLabelKey: "gpu" } } },
    template("a", { labels: { gpu: "k80" } }),
    /no GPU resource.*unready/,
  ],
  [
    { simulation: { defaults: { autoscalingOptions: { scaleDownUnneededTime: "1m" } } } },
    a,
    /zeroes.*start-up time/,
  ],
])("%j is accepted with a warning", (extra, only, warning) => {
  expect(configOf([only], extra).warnings).toEqual([expect.stringMatching(warning)]);
});

test.each([
  [
    yamlOf(settings({ nodegroups: { fromNodeLabelKey: "pools" } }), a),
    /fromNodeLabelKey: no template in file1.yaml has the label "pools".*label "pool"/,
  ],
  [
    yamlOf(settings({ nodegroups: { fromNodeAnnotationKey: "pool" } }), a),
    /annotation "pool".*Close to it: label "pool"/,
  ],
  [
    yamlOf(settings({ nodegroups: { fromNodeLabelKey: "x", fromNodeAnnotation: "y" } }), a),
    /file1.yaml: nodegroups: both.*keep one/,
  ],
  [
    yamlOf(settings(), template("a", { min: 9, max: 2 })),
    /file1.yaml: template "template-a": .*min-count \(9\) is above.*lower it/,
  ],
  [yamlOf(settings(), template("a", { max: "many" })), /max-count: "many" is not a count/],
  [
    `${config}---\n${node("status: {capacity: {memory: 16GB, pods: 1}}")}`,
    /template "t": status.capacity.memory: "16GB".*write 16Gi/,
  ],
  [
    `${config}---\n${node("status: {capacity: {cpu: 1}}")}`,
    /template "t": status.allocatable.pods: missing.*pods: 110/,
  ],
  [
    configMap("kwok-provider-config", { "config.yaml": config }),
    /ConfigMap kwok-provider-config: data.config is missing.*"config.yaml"/,
  ],
  [
    `${config}---\n${configMap("kwok-provider-templates", { nodes: "x" })}`,
    /data.templates is missing.*"nodes"/,
  ],
  [`${config}---\n${yamlOf(a)}${yamlOf(b)}`, /line \d+: "metadata" is set twice.*---/],
  ["nodes:\n\tskipTaint: true", /file1.yaml, line 2: not valid YAML/],
  [yamlOf(a), /no provider config found/],
  [yamlOf(settings(), settings(), a), /both hold a provider config/],
])("bad input %# names its source, field and fix", (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test("nothing of the dumped machine is cloned", () => {
  const taint = (key) => ({ key, effect: "NoSchedule", timeAdded: "2020-01-01T00:00:00Z" });
  const passing = [
    "node.kubernetes.io/unschedulable",
    "node.kubernetes.io/not-ready",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
  ];
  const dump = {
    kind: "Node",
    metadata: {
      name: "machine",
      uid: "machine",
      resourceVersion: "7",
      finalizers: ["machine"],
      ownerReferences: [{ name: "machine" }],
      labels: { pool: "a", "kubernetes.io/hostname": "machine" },
      annotations: { "csi.volume.kubernetes.io/nodeid": "machine" },
    },
    spec: {
      podCIDR: "machine",
      podCIDRs: ["machine"],
      providerID: "machine",
      unschedulable: true,
      taints: [...passing, "dedicated"].map(taint),
    },
    status: {
      capacity: { pods: "1" },
      addresses: [{ address: "machine" }],
      volumesInUse: ["machine"],
      conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: "2020-01-01T00:00:00Z" }],
      nodeInfo: { machineID: "machine", bootID: "machine", kubeletVersion: "v1.20.0", architecture: "arm64" },
    },
  };
  const made = nodeManifest(
    configOf([dump]).groups[0],
    { name: "n", owner: "me", partition: "a" },
    { now: 0, registerReady: false, pricePerHour: 1 },
  );
  expect(JSON.stringify(made)).not.toMatch(/machine|2020|resourceVersion|unschedulable/);
  expect(made.spec?.taints?.map(({ key }) => key)).toEqual(["dedicated", "kwok-provider"]);
  expect(made.status).toMatchObject({
    phase: "Running",
    nodeInfo: { kubeletVersion: "fake", architecture: "arm64" },
  });
});
