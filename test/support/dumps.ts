import { readdirSync, readFileSync } from "node:fs";
import { importCluster } from "../../src/api/import.js";
import { parseDocuments } from "../../src/base/yaml.js";
import { configOf } from "../../src/cloud/config/input.js";
import { loadScenario } from "../../src/testbed/input/scenario/scenario.js";
import { labInput } from "../../src/testbed/run/target/lab-target.js";
import { yamlOf } from "./builders.js";
import { scratch } from "./cli.js";

export const [zone, type, eksPool] = [
  "topology.kubernetes.io/zone",
  "node.kubernetes.io/instance-type",
  "eks.amazonaws.com/nodegroup",
];
export const uuid = "0a0a0a0a-1111-2222-3333-444444444444";

export const node = (name, labels, { cpu = "4", annotations = {}, ...spec }: any = {}) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: {
    name,
    labels: { "kubernetes.io/hostname": name, ...labels },
    annotations: { note: "hush", ...annotations },
  },
  spec,
  status: { allocatable: { cpu, memory: "16Gi", pods: "110" } },
});

const podSpec = ({ cpu = "1", ...spec }: any = {}) => ({
  containers: [
    {
      name: "main",
      image: "hush",
      args: ["hush"],
      env: [{ name: "A", value: "hush" }],
      resources: { requests: { cpu } },
    },
  ],
  ...spec,
});

/** Its owner is named as it is, less the number. */
export const pod = (name, nodeName, kind?, spec = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: {
    name,
    namespace: "acme",
    labels: { "acme.example/app": "acme-shop" },
    annotations: { note: "hush", "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" },
    ownerReferences: kind && [{ kind, name: name.replace(/-\d+$/, ""), controller: true }],
  },
  spec: podSpec({ nodeName, ...spec }),
  status: { phase: "Running" },
});

export const controller = (kind, name, replicas, spec = {}) => ({
  apiVersion: "apps/v1",
  kind,
  metadata: { name, namespace: "acme" },
  spec: { replicas, template: { spec: podSpec(spec) } },
});

export const autoscaler = (args, image = "example.com/cluster-autoscaler:v1.33.1") =>
  controller("Deployment", "scaler", 0, { containers: [{ name: "main", image, args }] });

/** Each group is `[name, target, min, max]`. */
export const status = (...groups) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "cluster-autoscaler-status", namespace: "kube-system" },
  data: {
    status: yamlOf({
      nodeGroups: groups.map(([name, cloudProviderTarget, minSize, maxSize]) => ({
        name,
        health: { cloudProviderTarget, minSize, maxSize },
      })),
    }),
  },
});

/** Imports these files, or a list of objects, and loads the outcome as a run would. */
export async function imported(given, options: any = {}, extraFiles = {}) {
  const inputs = Array.isArray(given) ? { "d.json": JSON.stringify({ kind: "List", items: given }) } : given;
  const file = scratch({ ...inputs, ...extraFiles });
  const prices = options.prices && file(options.prices);
  const summary = await importCluster({
    files: Object.keys(inputs).map(file),
    out: file("out"),
    ...options,
    prices,
  });
  const read = (name) => readFileSync(file(`out/${name}`), "utf8");
  async function load() {
    const scenario = await loadScenario(file("out/scenario.yaml"));
    return { scenario, config: configOf(await labInput(scenario, () => {})) };
  }
  const objects: any[] = parseDocuments({ name: "", text: read("workloads.yaml") });
  return {
    ...summary,
    ...(await load()),
    load,
    file,
    read,
    objects,
    sizes: summary.groups.map(({ id, nodes, min, max }) => `${id} ${nodes} ${min}-${max}`),
    notes: summary.notes.join("\n"),
    text: readdirSync(file("out")).map(read).join(""),
  };
}
