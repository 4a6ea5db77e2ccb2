import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { importCluster } from "../../../src/api/import.js";
import { parseDocuments } from "../../../src/base/yaml.js";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { labInput } from "../../../src/testbed/run/target/lab-target.js";
import { yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const zone = "topology.kubernetes.io/zone";
const node = (name, labels, cpu = "4") => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: { name, labels: { "kubernetes.io/hostname": name, ...labels }, annotations: { note: "hush" } },
  spec: {},
  status: { allocatable: { cpu, memory: "16Gi", pods: "110" } },
});
const pod = (name, nodeName, kind, spec = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name,
    namespace: "acme",
    labels: { "acme.example/app": "acme-shop" },
    annotations: { note: "hush", "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" },
    ownerReferences: [{ kind, name: name.replace(/-\d+$/, ""), controller: true }],
  },
  spec: {
    nodeName,
    containers: [
      {
        name: "main",
        image: "hush",
        args: ["hush"],
        env: [{ name: "A", value: "hush" }],
        resources: { requests: { cpu: "1" } },
      },
    ],
    ...spec,
  },
  status: { phase: "Running" },
});
const pool = (name, at) => ({
  "eks.amazonaws.com/nodegroup": name,
  [zone]: at,
  "acme.example/tier": "acme-gold",
});
const nodes = [
  node("acme-1", pool("acme-web", "a")),
  node("acme-2", pool("acme-web", "a")),
  node("acme-3", pool("acme-web", "b")),
  node("acme-4", pool("acme-web", "b"), "8"),
];
const selecting = { nodeSelector: { "acme.example/tier": "acme-gold" } };
const pods = [
  pod("acme-shop-1", "acme-1", "Rollout", selecting),
  pod("acme-shop-2", "acme-3", "Rollout", selecting),
];
const budget = {
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name: "acme-shop", namespace: "acme" },
  spec: { minAvailable: 1, selector: { matchLabels: { "acme.example/app": "acme-shop" } } },
};
const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "hush" }, data: { a: "hush" } };
const list = { apiVersion: "v1", items: [...nodes, ...pods, budget, secret], kind: "List" };

async function imported(inputs, options = {}) {
  const file = scratch(inputs);
  const summary = await importCluster({ files: Object.keys(inputs).map(file), out: file("out"), ...options });
  const read = (name) => readFileSync(file(`out/${name}`), "utf8");
  const scenario = await loadScenario(file("out/scenario.yaml"));
  await labInput(scenario, () => {});
  const objects: any[] = parseDocuments({ name: "", text: read("workloads.yaml") });
  return { ...summary, scenario, objects, text: readdirSync(file("out")).map(read).join("") };
}

test("groups are split by zone and shape, an unknown controller's pods stay evictable, and nothing private survives", async () => {
  const { groups, objects, text, notes } = await imported({ "d.json": JSON.stringify(list) });
  expect(groups.map(({ id, nodes: count }) => [id, count])).toEqual([
    ["acme-web-a", 2],
    ["acme-web-b", 1],
    ["acme-web-b-2", 1],
  ]);
  expect(objects.find(({ kind }) => kind === "Deployment").spec).toMatchObject({
    replicas: 2,
    template: {
      spec: selecting,
      metadata: { annotations: { "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" } },
    },
  });
  expect(text).not.toContain("hush");
  expect(notes.join("\n")).toMatch(/limits are guessed/);
});

test.each([
  ["a YAML list", yamlOf(list)],
  ["documents with CRLF and a byte-order mark", `\ufeff${yamlOf(...list.items).replaceAll("\n", "\r\n")}`],
  ["indented JSON", JSON.stringify(list, null, 4)],
])("%s gives the same files", async (_, dump) => {
  expect((await imported({ d: dump })).text).toBe((await imported({ d: JSON.stringify(list) })).text);
});

test("--anonymise leaves no name, and selectors still match", async () => {
  const { text, objects, scenario } = await imported({ "d.json": JSON.stringify(list) }, { anonymise: true });
  expect(text).not.toMatch(/acme|hush/);
  const { template } = objects.find(({ kind }) => kind === "Deployment").spec;
  expect(template.metadata.labels).toMatchObject(
    objects.find(({ kind }) => kind === budget.kind).spec.selector.matchLabels,
  );
  expect(Object.keys(template.spec.nodeSelector)).toHaveLength(1);
  expect(JSON.stringify(scenario.input?.templates[0])).toContain(
    JSON.stringify(template.spec.nodeSelector).slice(1, -1),
  );
});

test("limits, flags and priorities come from the autoscaler's Helm values", async () => {
  const values = {
    autoscalingGroups: [{ name: "eks-acme-web-1234", minSize: 3, maxSize: 10 }],
    extraArgs: { expander: "priority", "scale-down-unneeded-time": "3m" },
    expanderPriorities: { 50: [".*eks-acme.*"] },
  };
  const { groups, scenario } = await imported({
    "d.json": JSON.stringify(list),
    "values.yaml": yamlOf(values),
  });
  expect(["min", "max"].map((side) => groups.reduce((sum, group) => sum + group[side], 0))).toEqual([3, 10]);
  expect(scenario.autoscalerFlags).toEqual(
    expect.arrayContaining(["--expander=priority", "--scale-down-unneeded-time=3m"]),
  );
  expect(scenario.priorities?.[50]).toContain("^acme-web-a$");
});

test("/snapshotz also gives the groups that have no node", async () => {
  const snapshot = {
    NodeList: [{ Node: nodes[0], Pods: [pods[0]] }],
    UnscheduledPodsCanBeScheduled: null,
    TemplateNodes: { idle: { Node: node("template", pool("idle", "a")), Pods: [] } },
  };
  const { groups, pods: count } = await imported({ snapshotz: JSON.stringify(snapshot) });
  expect([groups.map(({ id, nodes: size }) => [id, size]), count]).toEqual([
    [
      ["acme-web", 1],
      ["idle", 0],
    ],
    1,
  ]);
});

test.each([
  [JSON.stringify({ items: pods }), /holds no Node/],
  [JSON.stringify({ items: [node("a", { team: "x" })] }), /Pass --group-by .*team/],
  [JSON.stringify(list).slice(0, -200), /\/d\b/],
  [
    JSON.stringify({ items: Array.from({ length: 10_001 }, (_, n) => node(`n${n}`, {})) }),
    /limit of 10000 nodes/,
  ],
])("dump %# is refused", (dump, message) => expect(imported({ d: dump })).rejects.toThrow(message));
