import { z } from "zod";
import { decisionKinds } from "../../../autoscaler/decision-kinds.js";
import { activities } from "../../../autoscaler/flag-activities.js";
import { appliedSchema } from "../../record/applied.js";
import { clockKinds, thresholdSchema } from "../../record/events.js";
import { figureNames } from "../figures/figures.js";
import { recoveryParts } from "../figures/recovery.js";
import { verdicts } from "../gate/verdict.js";

const text = z.string();
const number = z.number();
const numbers = z.array(number);
const strings = z.record(text, text);
const figureName = z.enum(figureNames);
// A figure that a later release adds reads as unmeasured in an older file.
const figures = z.record(figureName, number.nullable().default(null));
const byName = z.record(text, z.partialRecord(figureName, number.nullable())).default({});
const use = z.object({ requested: numbers, allocatable: numbers }).optional();
const both = z.object({ model: number, cluster: number });

/** Keys that the first release did not write have defaults. */
export const resultSchema = z.object({
  version: z.literal(
    1,
    "not a format that this release reads; use the release that wrote it, or a newer one",
  ),
  name: text,
  startedAt: text,
  /** Only a strict run is ever "inconclusive". */
  outcome: z.enum(["passed", "inconclusive", "missed", "failed"]),
  /** Whether an inconclusive threshold fails the gate. */
  strict: z.boolean().default(false),
  summary: z.array(text).default([]),
  /** For a run of a sweep. */
  variant: text.optional(),
  seed: number,
  /** What divided the timers of a stored run on the scaled clock. It is 1 for any other. */
  speed: number.default(1),
  clock: z
    .object({
      kind: z.enum(clockKinds),
      speedLimit: number.optional(),
      realSeconds: number.optional(),
      loopsLeftOut: number.optional(),
    })
    .optional(),
  versions: z.record(text, text.nullable()),
  /** The start of the SHA-256 of the autoscaler's binary, in a lab. */
  autoscalerDigest: text.optional(),
  autoscalerFlags: z.array(text),
  /** The names of those flags that only spell out a default. */
  flagsAtDefault: z.array(text).default([]),
  settings: strings.optional(),
  applied: appliedSchema.optional(),
  steps: z.array(z.object({ title: text, at: number, seconds: number, error: text.optional() })),
  figures,
  phases: z.array(z.object({ name: text, start: number, end: number, figures })).default([]),
  workloads: byName,
  groups: byName,
  zones: byName,
  /** By workload, the least that any of its pods requested, in cores and bytes. */
  requests: z.record(text, z.object({ cpu: number, memory: number })).default({}),
  /** By workload, the core-seconds that it used, and the part of them above the requests of all the pods that it wanted. */
  cpuUse: z
    .record(text, z.object({ total: number, unrequested: number, isTraffic: z.boolean() }))
    .default({}),
  /** Whether a figure of the autoscaler's loops was asked for. */
  measuresLoops: z.boolean().optional(),
  /** By the autoscaler's own `function` label, the seconds of a mean loop. Some functions lie within others. */
  loopParts: z.record(text, number).default({}),
  /** Each was seen to have ended `at`. It has `parts` if it was read by itself. */
  slowestLoops: z
    .array(z.object({ at: number, seconds: number, parts: z.record(text, number).optional() }))
    .default([]),
  /** Why each null figure is null, by its path as a threshold would name it. */
  unmeasured: strings.default({}),
  /** By path, the figures that had not finished. */
  lowerBounds: z.record(text, z.object({ value: number, reason: text })).default({}),
  /** By path and then by instance type, the part of an amount that rests on a guessed price. */
  guessed: z.record(text, z.record(text, number)).default({}),
  /** Each reason for doubt, with the paths of the figures that it concerns. Absent before it was kept by scope. */
  doubts: z.array(z.object({ note: text, figures: z.array(text) })).optional(),
  fidelity: z
    .object({
      trusted: z.boolean(),
      notes: z.array(text),
      /** The figures that may be wrong. */
      figures: z.array(figureName).default([]),
      /** Only a stored result of a scaled run has this. */
      suggestedSpeed: number.optional(),
      /** The weightiest of the notes, and what to do about it. */
      chief: z.object({ note: text, advice: text.optional() }).optional(),
    })
    .default({ trusted: true, notes: [], figures: [] }),
  thresholds: z.array(
    thresholdSchema
      .extend({
        figure: figureName,
        met: z.boolean(),
        value: number.nullable().optional(),
        trusted: z.boolean().default(true),
        verdict: z.enum(verdicts).optional(),
      })
      .transform(({ verdict, ...rest }) => ({
        ...rest,
        verdict: verdict ?? (!rest.met ? "missed" : rest.trusted ? "met" : "inconclusive"),
      })),
  ),
  /** What else keeps a run with thresholds from passing. */
  unproven: z.array(z.object({ claim: text, reason: text })).default([]),
  /** What the autoscaler met with in the measured time, with the groups in which it did. */
  exercised: z.partialRecord(z.enum(activities), z.array(text)).default({}),
  /** By workload, the pods that could never run, and are in no wait. */
  setAside: z
    .array(z.object({ workload: text, pods: number, cause: text, message: text, isExpected: z.boolean() }))
    .default([]),
  /** The run against a real cluster, over the `seconds` for which that is known. */
  observed: z
    .object({
      seconds: number,
      nodeHours: both,
      peakNodes: both,
      /** Where they differ most. `nodes` is negative if the model had fewer. */
      worst: z.object({ group: text.optional(), from: number, to: number, nodes: number }).optional(),
    })
    .optional(),
  /** The measured cost, by what it bought. `holders` are the budgets, or the groups whose minimum it is. */
  spending: z.array(z.object({ use: text, cost: number, holders: z.array(text).optional() })).default([]),
  /** The nodes that were held for good at the end, by cause, dearest first. */
  stuck: z
    .array(
      z.object({
        cause: text,
        message: text,
        fix: text.optional(),
        /** The budgets that hold any of them. */
        holders: z.array(text).optional(),
        nodes: z.array(text),
        /** How many of them could go if nothing held them. An earlier release did not say. */
        freeable: number.optional(),
        /** The price of those that could go. */
        costPerMonth: number,
        isGuessed: z.boolean().optional(),
      }),
    )
    .default([]),
  /** By the dump's name of a node, which the rest of the result uses, its name in the lab. */
  labNames: strings.default({}),
  /** The pods that had no node at the end, by workload, with the cause for one of them. */
  waiting: z
    .array(z.object({ subject: text, pods: number, cause: text, message: text, fix: text.optional() }))
    .default([]),
  /** Each time that nodes were lost, from the first notice until the last pod ran again. */
  outages: z
    .array(
      z.object({
        from: number,
        to: number,
        noticeAt: number.optional(),
        nodes: number,
        /** Absent if none had gone by the end. */
        lost: z.object({ nodes: number, from: number, to: number }).optional(),
        groups: z.array(text),
        /** Each group's part of `nodes`, and of those that were lost. */
        byGroup: z.array(z.object({ group: text, nodes: number, lost: number })).default([]),
        /** Absent if no pod was down. `parts` are those of the `longest` that one was. */
        down: z
          .object({
            pods: number,
            /** The pods that never ran again, as they were no longer wanted. */
            givenUp: number,
            from: number,
            to: number,
            isOver: z.boolean(),
            longest: number,
            parts: z.record(z.enum(recoveryParts), number).optional(),
            /** By group, the pods that ran again there, and the nodes that came for them. The most nodes come first. */
            tookOver: z.array(z.object({ group: text, pods: number, newNodes: number })).default([]),
            /** By workload, the pods that were still down at the end, with the cause for one of them. */
            stillDown: z
              .array(
                z.object({ workload: text, pods: number, cause: text, message: text, fix: text.optional() }),
              )
              .default([]),
          })
          .optional(),
      }),
    )
    .default([]),
  /** Each kind of error that the autoscaler reported and the scenario did not cause, from its first report to its last. */
  errors: z.array(z.object({ message: text, from: number, to: number })).default([]),
  faults: z.array(z.object({ at: number, label: text, group: text.optional() })),
  decisions: z
    .array(
      z.object({
        at: number,
        kind: z.enum(decisionKinds),
        group: text.optional(),
        subject: text.optional(),
        count: number.optional(),
        workloads: z.array(text).optional(),
        reason: text,
        message: text,
      }),
    )
    .default([]),
  timeline: z.object({
    at: numbers,
    pendingPods: numbers,
    /** The pods that lost their node, until others ran in their place. */
    podsDown: numbers.optional(),
    cost: numbers,
    totalNodes: numbers.optional(),
    nodes: z.array(z.object({ group: text, counts: numbers })),
    /** The total, and then the groups that differ most. The cluster's count is null where it is not known. */
    observed: z
      .array(z.object({ group: text.optional(), model: numbers, cluster: z.array(number.nullable()) }))
      .optional(),
    /** The seconds of the loop that ended last, or of the slowest since the time before. Absent if loops were left out. */
    loopSeconds: z.array(number.nullable()).optional(),
    cpu: use,
    memoryGiB: use,
    /** In cores, of the workloads whose CPU use is known. */
    traffic: z.object({ used: numbers, ready: numbers, unserved: numbers }).optional(),
  }),
});

/** result.json. Times are simulated seconds since the first step began. */
export type Result = z.output<typeof resultSchema>;
export type Threshold = Result["thresholds"][number];

/** Returns the run's speed as a scenario would write it. */
export const speedOf = ({ clock, speed }: Result): string =>
  speed > 1
    ? `${speed}, with divided timers`
    : String(clock?.speedLimit ?? (clock?.kind === "skipping" ? "auto" : 1));

export const guessedTypesOf = ({ guessed }: Result): string[] => Object.keys(guessed.cost ?? {});

const endOf = ({ timeline }: Result): number => timeline.at.at(-1) ?? 0;

/** The time that the run's figures cover. Undefined if it did not get that far. */
export function measuredSpanOf(result: Result): { from: number; to: number } | undefined {
  const to = endOf(result);
  const { duration } = result.figures;
  return duration === null ? undefined : { from: Math.max(0, Number((to - duration).toFixed(2))), to };
}

/** Returns a cost of the measured time, for so many hours like it. */
export const costOver = ({ figures }: Result, cost: number, hours: number): number =>
  (cost / (figures.duration ?? Infinity)) * 3600 * hours;
