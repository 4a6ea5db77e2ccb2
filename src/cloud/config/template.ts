import { z } from "zod";
import { InputError } from "../../base/errors.js";
import { parseQuantity } from "../../base/quantity.js";
import { check } from "../../base/schema.js";
import { isFields } from "../../base/yaml.js";
import { conditionTaint, isReady, taintEffects } from "../../kube/node.js";
import type { KubeNode, NodeStatus, StringMap, Taint } from "../../kube/node.js";
import { keys } from "./keys.js";

/** What all nodes of a group share: a Node without anything that belonged to one machine. */
export interface Template {
  labels: StringMap;
  annotations: StringMap;
  taints: Taint[];
  status: NodeStatus & { capacity: StringMap; allocatable: StringMap };
  ready: boolean;
}

const scalar = z.union([z.string(), z.number(), z.boolean()], "write text").transform(String);

export const quantity = scalar.superRefine((text, context) => {
  if ((parseQuantity(text) ?? -1) >= 0) return;
  const [, amount, unit] = /^([\d.]+) ?([KMGT])i?B?$/i.exec(text) ?? [];
  const fix = unit ? `${amount}${unit.toUpperCase()}i` : "a number such as 4, 500m or 16Gi";
  context.addIssue(`"${text}" is not a Kubernetes quantity of 0 or more; write ${fix}`);
});

const nodeSchema = z.object({
  metadata: z
    .object({
      name: scalar.default(""),
      labels: z.record(z.string(), scalar).optional(),
      annotations: z.record(z.string(), scalar).optional(),
    })
    .prefault({}),
  spec: z
    .object({
      taints: z
        .array(z.object({ key: scalar, value: scalar.optional(), effect: z.enum(taintEffects) }))
        .optional(),
    })
    .optional(),
  status: z
    .looseObject({
      capacity: z.record(z.string(), quantity).optional(),
      allocatable: z.record(z.string(), quantity).optional(),
      conditions: z
        .array(z.object({ type: z.string(), status: scalar.transform((s) => (s === "true" ? "True" : s)) }))
        .optional(),
      nodeInfo: z.record(z.string(), z.unknown()).optional(),
      declaredFeatures: z.array(z.string()).optional(),
    })
    .optional(),
});

export function parseNode(document: unknown, where: string): KubeNode {
  const node = check(nodeSchema, document, where);
  // To Kubernetes, `role:` with nothing after it is an empty value, not an absent label.
  const metadata = isFields(document) && isFields(document.metadata) ? document.metadata : {};
  for (const field of ["labels", "annotations"] as const) {
    const values = node.metadata[field];
    if (values && isFields(metadata[field]))
      for (const key of Object.keys(metadata[field])) values[key] ??= "";
  }
  return node;
}

/** Taints that the autoscaler expects a node to lose, without being told so by a flag. */
export const startupTaintPrefix = /^(ignore|startup|status)-taint\.cluster-autoscaler\.kubernetes\.io\//;

const passingTaint = new RegExp(
  `${conditionTaint.source}|^(` +
    "node\\.cloudprovider\\.kubernetes\\.io/|" +
    "ToBeDeletedByClusterAutoscaler$|DeletionCandidateOfClusterAutoscaler$|NodeWithImpairedVolumes$)",
);

const machineAnnotations = new RegExp(
  "^(kwok-grpc-provider/|kubectl\\.kubernetes\\.io/last-applied-configuration$|csi\\.volume\\.kubernetes\\.io/nodeid$|" +
    "alpha\\.kubernetes\\.io/provided-node-ip$|projectcalico\\.org/IPv|flannel\\.alpha\\.coreos\\.com/|" +
    "(io\\.cilium\\.network\\.|network\\.cilium\\.io/)|k3s\\.io/(hostname|internal-ip|external-ip)$|" +
    "cluster\\.x-k8s\\.io/machine$|container\\.googleapis\\.com/instance_id$)",
);

function omit<Value>(
  map: Record<string, Value> | undefined,
  drop: (key: string) => boolean,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => !drop(key)));
}

export function toTemplate(node: KubeNode): Template {
  const { capacity, allocatable, nodeInfo, images, declaredFeatures, runtimeHandlers, features } =
    node.status ?? {};
  return {
    labels: omit(node.metadata.labels, (key) => key === keys.hostname || key === keys.partition),
    annotations: omit(node.metadata.annotations, (key) => key === keys.kwok || machineAnnotations.test(key)),
    taints: (node.spec?.taints ?? [])
      .filter(
        ({ key }) => !passingTaint.test(key) && !startupTaintPrefix.test(key) && key !== keys.noticeTaint,
      )
      .map(({ key, value, effect }) => ({ key, value, effect })),
    status: {
      capacity: { ...allocatable, ...capacity },
      allocatable: { ...capacity, ...allocatable },
      nodeInfo: {
        ...omit(nodeInfo, (key) => /^(machineID|systemUUID|bootID)$/.test(key)),
        kubeletVersion: "fake",
      },
      images,
      declaredFeatures,
      runtimeHandlers,
      features,
    },
    ready: isReady(node),
  };
}

export interface Sizes {
  min: number;
  max: number;
  desired: number;
}

/** A group that is not topped up may start outside its limits. */
export function parseSizes(annotations: StringMap, where: string, isToppedUp: boolean): Sizes {
  const read = (key: string, fallback: number): number => {
    const text = annotations[key]?.trim();
    if (!text) return fallback;
    if (/^\+?\d+$/.test(text) && Number(text) < 2 ** 31) return Number(text);
    throw new InputError(
      `${where}: annotation ${key}: "${text}" is not a count; write a whole number, 0 or more.`,
    );
  };
  const min = read(keys.min, 0);
  const max = read(keys.max, 200);
  const desired = read(keys.desired, isToppedUp ? min : 0);
  if (min > max) {
    throw new InputError(
      `${where}: annotation ${keys.min} (${min}) is above ${keys.max} (${max}); lower it or raise the maximum.`,
    );
  }
  if (isToppedUp && (desired < min || desired > max)) {
    throw new InputError(
      `${where}: annotation ${keys.desired} is ${desired}; set it from ${min} to ${max}, or remove it.`,
    );
  }
  return { min, max, desired };
}
