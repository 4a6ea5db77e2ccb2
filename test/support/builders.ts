import { toYaml } from "../../src/cloud/config/config-map-form.js";
import { buildConfig } from "../../src/cloud/config/config.js";
import { readFiles } from "../../src/cloud/config/documents.js";

export const sizeKey = (name) => `cluster-autoscaler.kwok.nodegroup/${name}`;

export function template(group, options: any = {}) {
  const sizes = ["min", "max", "desired"].filter((size) => size in options);
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: `template-${group.toLowerCase()}`,
      labels: { pool: group, ...options.labels },
      annotations: Object.fromEntries(sizes.map((size) => [sizeKey(`${size}-count`), String(options[size])])),
    },
    spec: { taints: options.taints },
    status: { capacity: { cpu: "4", memory: "16Gi", pods: "110", ...options.resources }, ...options.status },
  };
}

/** One of several templates of a group. */
export function namedTemplate(name, group, options: any = {}) {
  const node = template(group, options);
  return { ...node, metadata: { ...node.metadata, name } };
}

export function settings(extra = {}) {
  return {
    apiVersion: "v1alpha1",
    readNodesFrom: "configmap",
    nodegroups: { fromNodeLabelKey: "pool" },
    ...extra,
  };
}

export const yamlOf = (...documents) => documents.map(toYaml).join("---\n");

export function inputOf(...texts) {
  return readFiles(
    texts.map((text, index) => ({ name: `file${index + 1}.yaml`, text })),
    "kwok-provider-config",
  );
}

export function load(...texts) {
  const input = inputOf(...texts);
  return buildConfig(input.settings, input.templates, 50_000);
}

export const configOf = (templates, extra = {}) => load(yamlOf(settings(extra), ...templates));

/** A Deployment whose pods tolerate fake nodes. `alone` allows one of its pods per node. */
export function deployment(name, replicas, { requests = { cpu: "3" }, alone = false, ...spec }: any = {}) {
  const labels = { app: name };
  const apart = [{ topologyKey: "kubernetes.io/hostname", labelSelector: { matchLabels: labels } }];
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          tolerations: [{ key: "kwok-provider", operator: "Exists" }],
          terminationGracePeriodSeconds: 0,
          affinity: alone
            ? { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } }
            : undefined,
          containers: [{ name: "main", image: "pause", resources: { requests, limits: requests } }],
          ...spec,
        },
      },
    },
  };
}

/** What goes with `template(group)` to give each of its nodes these devices. */
export const resourceSlice = (group, ...devices) => ({
  apiVersion: "resource.k8s.io/v1",
  kind: "ResourceSlice",
  metadata: { name: `${group}-${devices[0]}` },
  spec: {
    nodeName: `template-${group}`,
    driver: "devices.example.com",
    pool: { name: "pool" },
    devices: devices.map((name) => ({ name })),
  },
});

export const csiNode = (group, count) => ({
  apiVersion: "storage.k8s.io/v1",
  kind: "CSINode",
  metadata: { name: `template-${group}` },
  spec: { drivers: [{ name: "disk.kwok-grpc-provider", nodeID: "dumped", allocatable: { count } }] },
});

/** Small pods with one claim each, of the default storage class. */
export function statefulSet(name, replicas) {
  const base = deployment(name, replicas, { requests: { cpu: "100m" } });
  const claim = {
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  return {
    ...base,
    kind: "StatefulSet",
    spec: { ...base.spec, podManagementPolicy: "Parallel", volumeClaimTemplates: [claim] },
  };
}

export const onCpu = (averageUtilization) => ({
  type: "Resource",
  resource: { name: "cpu", target: { type: "Utilization", averageUtilization } },
});

export const onExternal = (name, averageValue, matchLabels?) => ({
  type: "External",
  external: {
    metric: { name, selector: matchLabels && { matchLabels } },
    target: { type: "AverageValue", averageValue },
  },
});

/** For the Deployment of its name. */
export const hpa = (name, metrics, spec = {}) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
    maxReplicas: 100,
    metrics,
    ...spec,
  },
});

export const budget = (app, spec) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name: app },
  spec: { selector: { matchLabels: { app } }, ...spec },
});

/** With `times` such as `{ "stops-in": "20m" }` on its pods. */
export function timed(workload, times) {
  const copy = structuredClone(workload);
  const pod = copy.spec.template ?? copy;
  pod.metadata = {
    ...pod.metadata,
    annotations: Object.fromEntries(
      Object.entries(times).map(([key, time]) => [`kwok-grpc-provider/${key}`, time]),
    ),
  };
  return copy;
}

export function job(name, spec, podSpec = {}) {
  const { template: pod } = deployment(name, 0, { restartPolicy: "Never", ...podSpec }).spec;
  return { apiVersion: "batch/v1", kind: "Job", metadata: { name }, spec: { ...spec, template: pod } };
}

export const cronJob = (schedule, { metadata, spec }, more = {}) => ({
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata,
  spec: { schedule, jobTemplate: { spec }, ...more },
});
