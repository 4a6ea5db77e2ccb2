import { z } from "zod";
import { durationMs } from "../config/duration.js";
import { strict } from "../config/schema.js";
import { figureNames, figureTable } from "../report/figures.js";
import { versionPattern } from "../versions.js";
import { poolCount } from "../workload/pool.js";

const mapping = z.record(z.string(), z.unknown());
const workload = z.string().describe("NAME, KIND/NAME or KIND/NAMESPACE/NAME of something applied earlier");

function bounds<Value extends z.ZodType<number>>(value: Value): z.ZodType<Bounds> {
  return strict({ min: value.optional(), max: value.optional() }).refine(
    ({ min, max }: Bounds) => (min ?? max) !== undefined && (min ?? -Infinity) <= (max ?? Infinity),
    "give min, max, or both in that order",
  );
}

export interface Bounds {
  min?: number;
  max?: number;
}

export function isWithin(value: number | null, { min = -Infinity, max = Infinity }: Bounds): boolean {
  return value !== null && value >= min && value <= max;
}

const exactly = z
  .int()
  .min(0)
  .transform((value): Bounds => ({ min: value, max: value }));
const count = z.union([exactly, bounds(z.int().min(0))], "write a number, or {min, max}").optional();

export const conditionNames = [
  "pendingPods",
  "boundPods",
  "runningPods",
  "nodes",
  "readyNodes",
  "failedLaunches",
] as const;

const wait = strict({
  pendingPods: count,
  boundPods: count,
  runningPods: count,
  nodes: count,
  readyNodes: count,
  failedLaunches: count,
  group: z.string().describe("limits nodes and readyNodes to one group").optional(),
  timeout: durationMs.prefault("5m"),
}).refine(
  (step) => conditionNames.some((name) => step[name]),
  `add a condition: ${conditionNames.join(", ")}`,
);
export type Wait = z.output<typeof wait>;

const manifests = z.union([z.string(), mapping]);

const actions = {
  apply: z
    .union([manifests, z.array(manifests)], "write a file name, a manifest, or a list of them")
    .describe("plain manifests or pools"),
  scale: strict({ workload, to: poolCount }).describe("sets a manifest's replicas, or a pool's count"),
  ramp: strict({ workload, to: poolCount, over: durationMs }).describe("scales in even steps"),
  delete: workload,
  scaleGroup: strict({ group: z.string(), to: poolCount }).describe("sets a group's size over gRPC"),
  simulation: mapping.describe("merged into the provider's simulation block; null removes a key"),
  restartAutoscaler: z.union([z.null(), z.literal(true), strict({})]),
  wait,
  sleep: durationMs,
};

const oneAction = [
  (step: object) => Object.keys(step).length === 1,
  "a step has exactly one key; start each with its own dash",
] as const;
const plainStep = strict(actions)
  .partial()
  .refine(...oneAction)
  .meta({ id: "step", minProperties: 1, maxProperties: 1 });
export type WrittenStep = z.output<typeof plainStep>;

const repeat = strict({ times: z.int().min(1).max(1000), steps: z.array(plainStep).min(1).max(100) });

const seconds = z.union(
  [z.number(), durationMs.transform((ms) => ms / 1000)],
  "write seconds, or a duration such as 30s",
);
const versionHint =
  'write a version such as "1.35"; a scenario names no program, so pass a path with --autoscaler';
const flagValue = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const scenarioSchema = strict({
  name: z.string().min(1).optional(),
  description: z.string().nullish(),
  provider: strict({
    files: z.array(z.string()).describe("as for serve -f, relative to this file"),
    config: mapping.describe("the provider's config document"),
    templates: z.array(mapping).describe("Node templates"),
    simulation: actions.simulation,
  })
    .partial()
    .nullish(),
  autoscaler: z
    .union(
      [
        z.literal(false),
        strict({
          version: z.string(versionHint).regex(versionPattern, versionHint).optional(),
          flags: z
            .union([
              z.array(z.string().startsWith("-")),
              z.record(z.string(), z.union([flagValue, z.array(flagValue)])),
            ])
            .nullish(),
        }),
      ],
      "write {version, flags}, or false to run without one",
    )
    .nullish(),
  steps: z
    .array(
      strict({ ...actions, repeat })
        .partial()
        .refine(...oneAction)
        .meta({ minProperties: 1, maxProperties: 1 }),
    )
    .min(1)
    .max(1000),
  thresholds: strict(
    Object.fromEntries(
      figureNames.map((name) => [
        name,
        bounds(figureTable[name][1] === "seconds" ? seconds : z.number()).optional(),
      ]),
    ),
  ).nullish(),
}).meta({ title: "kwok-grpc-provider scenario" });
