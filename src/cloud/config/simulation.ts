import { z } from "zod";
import { durationMs } from "../../base/duration.js";
import { strict } from "../../base/schema.js";
import { taintEffects, taintId } from "../../kube/node.js";
import { advertisedSchema } from "./advertised.js";
import { labelValuePattern } from "./keys.js";
import { limits } from "./limits.js";

export const methods = [
  "NodeGroups",
  "NodeGroupForNode",
  "PricingNodePrice",
  "PricingPodPrice",
  "GPULabel",
  "GetAvailableGPUTypes",
  "Cleanup",
  "Refresh",
  "NodeGroupTargetSize",
  "NodeGroupIncreaseSize",
  "NodeGroupDeleteNodes",
  "NodeGroupDecreaseTargetSize",
  "NodeGroupNodes",
  "NodeGroupTemplateNodeInfo",
  "NodeGroupGetOptions",
] as const;
export type Method = (typeof methods)[number];

const errorCodes = [
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

export const delay = z.union(
  [
    durationMs,
    strict({ min: durationMs, max: durationMs }).refine(
      ({ min, max }) => min <= max,
      "min is above max; swap them",
    ),
    strict({ p50: durationMs, p99: durationMs }).refine(
      ({ p50, p99 }) => p50 > 0 && p50 <= p99,
      "p50 must be above zero and at most p99",
    ),
  ],
  "write a duration such as 45s, {min, max} or {p50, p99}",
);
export type Delay = z.output<typeof delay>;

const shareHint = "write a number from 0 to 1, such as 0.05 for 5%";
const share = z.number(shareHint).min(0, shareHint).max(1, shareHint);
const countHint = "write a whole number, 0 or more";
const count = z.int(countHint).min(0, countHint);
const priceHint = "write a number above 0, such as 0.12; the price expander cannot rank a price of zero";
const price = z.number(priceHint).positive(priceHint);

const labelValue = z
  .string()
  .min(1)
  .regex(labelValuePattern, "use up to 63 letters, digits, '-', '_' and '.'");
export const labelValues = z
  .array(labelValue)
  .refine((values) => new Set(values).size === values.length, "an entry is repeated; remove it");

const autoscalingOptions = strict({
  scaleDownUtilizationThreshold: share,
  scaleDownGpuUtilizationThreshold: share,
  scaleDownUnneededTime: durationMs,
  scaleDownUnreadyTime: durationMs,
  maxNodeProvisionTime: durationMs,
  zeroOrMaxNodeScaling: z.boolean(),
  ignoreDaemonSetsUtilization: z.boolean(),
}).partial();
export type AutoscalingOptions = z.output<typeof autoscalingOptions>;

const startupTaint = strict({
  key: z
    .string()
    .regex(
      /^([a-z0-9.-]{1,253}\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/,
      "write a taint key, such as example.com/not-ready",
    ),
  value: z.string().regex(labelValuePattern, "use up to 63 letters, digits, '-', '_' and '.'").optional(),
  effect: z.enum(taintEffects).default("NoSchedule"),
  for: delay,
});

const offering = strict({
  template: z.string(),
  zones: labelValues.min(1, "list a zone, or remove the key"),
  pricePerHour: price,
  capacity: count,
  desired: z.union([count, z.record(z.string(), count)], "write a count for each zone, or {ZONE: count}"),
}).partial();
export type WrittenOffering = z.output<typeof offering>;

export const drainHint = "a drain needs a notice above 0s; give one, or remove drain";

const behaviour = strict({
  startupTaints: z
    .array(startupTaint)
    .max(20)
    .refine(
      (taints) => new Set(taints.map(taintId)).size === taints.length,
      "a key is repeated with the same effect; remove one",
    ),
  advertised: advertisedSchema,
  listDelay: delay,
  topUp: z.boolean("write true or false, unquoted"),
  bootDelay: delay,
  readyDelay: delay,
  resourceDelay: z
    .record(z.string(), delay, "write a delay for each resource, as in {nvidia.com/gpu: 3m}")
    .refine(
      (delays) => !["cpu", "memory", "pods"].some((name) => name in delays),
      "a Ready node always has its cpu, memory and pods; use readyDelay for those",
    ),
  deleteDelay: delay,
  capacity: count,
  launchErrorRate: share,
  neverRegisterRate: share,
  neverReadyRate: share,
  interruption: strict({
    meanLifetime: durationMs.refine((ms) => ms > 0, "must be above zero"),
    notice: durationMs.prefault("2m"),
    drain: z.boolean("write true or false, unquoted").optional(),
  }).refine(({ drain, notice }) => !drain || notice > 0, drainHint),
  pricePerHour: price,
  autoscalingOptions,
  zones: labelValues,
  offerings: z.array(offering).min(1, "list an offering, or remove the key").max(limits.offerings),
  allocation: z.enum(["random", "cheapest"], "write random or cheapest"),
}).partial();
/** How one group's instances act. Times are in milliseconds. */
export type Behaviour = z.output<typeof behaviour>;

const quota = strict({
  groups: z.array(z.string()).min(1),
  nodes: count.optional(),
  cpu: z.number().min(0).optional(),
  gpus: count.optional(),
}).refine(
  ({ nodes, cpu, gpus }) => (nodes ?? cpu ?? gpus) !== undefined,
  "limits nothing; add nodes, cpu or gpus",
);
export type Quota = z.output<typeof quota> & { name: string };

const callFault = strict({
  latency: delay.optional(),
  errorRate: share.default(0),
  errorCode: z.enum(errorCodes).default("UNAVAILABLE"),
});

const rates = strict({
  cpuPerHour: price.default(0.03),
  memoryGiBPerHour: price.default(0.004),
  gpuPerHour: price.default(0.7),
});
export type Rates = z.output<typeof rates>;

const speedHint = "write a factor from 1 to 1000, such as 10";
const speed = z.number(speedHint).min(1, speedHint).max(1000, speedHint);

export const simulationSchema = strict({
  seed: z.int().default(1),
  speed: speed.default(1),
  defaults: behaviour.default({}),
  groups: z.record(z.string(), behaviour).default({}),
  zones: z.record(z.string(), strict({ capacity: count.optional() })).default({}),
  quotas: z.record(z.string(), quota).default({}),
  calls: strict(Object.fromEntries(methods.map((method) => [method, callFault.optional()]))).default({}),
  rates: rates.prefault({}),
});
export type Simulation = z.output<typeof simulationSchema>;

/** Later layers win, key by key and option by option. */
export function mergeBehaviours(...layers: (Behaviour | undefined)[]): Behaviour {
  return layers.reduce<Behaviour>((merged, layer) => {
    const options = { ...merged.autoscalingOptions, ...layer?.autoscalingOptions };
    return { ...merged, ...layer, autoscalingOptions: Object.keys(options).length > 0 ? options : undefined };
  }, {});
}
