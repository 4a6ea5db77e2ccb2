import { dirname, isAbsolute, join } from "node:path";
import { z } from "zod";
import { durationMs } from "../../../base/duration.js";
import { strict } from "../../../base/schema.js";
import { versionPattern } from "../../../base/versions.js";
import { checkNames } from "../../record/differences.js";
import { changesSchema } from "../changes/schema.js";
import { schedulerSchema } from "./scheduler.js";
import { startTime } from "./start-time.js";
import { stepKinds } from "./step-table.js";
import { place } from "./steps/place.js";

const speedHint = "write auto in lower case, or a number from 1 to 1000 without quotes or a unit";

const mapping = z.record(z.string(), z.unknown());

const actions = Object.fromEntries(
  Object.entries(stepKinds).map(([key, { schema }]) => [
    key,
    schema.meta({ ...schema.meta(), id: `${key}-step` }),
  ]),
) as {
  [Key in keyof typeof stepKinds]: (typeof stepKinds)[Key]["schema"];
};
const name = z.string().min(1).max(200).describe("begins a phase, which thresholds and measureFrom can name");

const oneAction = [
  (step: object) => Object.keys(step).filter((key) => key !== "name").length === 1,
  "a step has exactly one key beside its name; start each with its own dash",
] as const;
const sizes = { minProperties: 1, maxProperties: 2 };
const plainStep = strict(actions)
  .partial()
  .refine(...oneAction)
  .meta({ id: "step", minProperties: 1, maxProperties: 1 });
const parallel = z
  .array(
    z.union(
      [plainStep, z.array(plainStep).min(1).max(100)],
      "write a step, or a list of steps that follow each other",
    ),
  )
  .min(1)
  .max(1000)
  .describe("branches that run side by side")
  .meta({ id: "parallel" });

const repeated = strict({ name, ...actions, parallel })
  .partial()
  .refine(...oneAction)
  .meta(sizes);
const repeat = strict({ times: z.int().min(1).max(1000), steps: z.array(repeated).min(1).max(100) });
const step = strict({ name, ...actions, parallel, repeat })
  .partial()
  .refine(...oneAction)
  .meta(sizes);
const setupStep = strict({ ...actions, place: place.schema, parallel })
  .partial()
  .refine(...oneAction)
  .meta({ minProperties: 1, maxProperties: 1 });
export type WrittenStep = z.output<typeof step> & z.output<typeof setupStep>;

const versionHint =
  'write a version such as "1.35"; a scenario names no program, so pass a path with --autoscaler';
const flagValue = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const bound = z.union([z.number(), z.string()]).optional();

export const scenarioSchema = strict({
  name: z.string().min(1).optional(),
  description: z.string().nullish(),
  directory: z
    .string()
    .describe("where the files that it names are; by default, beside this file")
    .optional(),
  speed: z
    .union([z.literal("auto"), z.number().min(1, speedHint).max(1000, speedHint)], speedHint)
    .describe("auto skips idle time, a number holds that to so many times real time, and 1 is real time")
    .optional(),
  everyLoop: z
    .boolean()
    .describe("run the loops of the autoscaler that can decide nothing too, to measure them")
    .optional(),
  startAt: startTime.describe("the cluster's time as the steps begin, which CronJobs go by").optional(),
  provider: strict({
    files: z.array(z.string()).describe("as for serve -f, relative to this file"),
    config: mapping.describe("the provider's config document"),
    templates: z.array(mapping).describe("Node templates"),
    prices: z.string().describe("the prices.csv of an import; its edited rows go over the groups' prices"),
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
          values: z
            .string()
            .describe("the autoscaler chart's values; the keys beside this go over them")
            .optional(),
          priorities: z
            .record(z.string().regex(/^-?\d+$/), z.array(z.string()), {
              error: (issue) =>
                issue.code === "invalid_key" ? "write a whole number as the priority" : undefined,
            })
            .describe("the priority expander's ConfigMap: for each priority, patterns of group ids")
            .optional(),
          flags: z
            .union([
              z.array(z.string().startsWith("-")),
              z.record(z.string(), z.union([flagValue, z.array(flagValue)])),
            ])
            .nullish(),
        }),
      ],
      "write {version, values, flags, priorities}, or false to run without one",
    )
    .nullish(),
  differences: strict(Object.fromEntries(checkNames.map((check) => [check, z.string().nullish()])))
    .describe(
      "where import found the model unlike its dump; each is a doubt on the figures until it is removed",
    )
    .nullish(),
  scheduler: schedulerSchema.nullish(),
  changes: changesSchema.nullish(),
  setup: z
    .array(setupStep)
    .max(1000)
    .describe("steps that run before the autoscaler starts, and are in no figure")
    .nullish(),
  warmUp: z
    .union([z.literal("settled"), durationMs], "write settled, or a duration such as 20m")
    .describe("the first load holds, with the autoscaler on, before measuring begins")
    .nullish(),
  steps: z.array(step).min(1).max(1000),
  excerpt: strict({
    to: durationMs.describe("the steps end after this long by the clock"),
    after: z.array(step).max(1000).describe("steps that follow from there").optional(),
  }).nullish(),
  observed: z
    .string()
    .describe("CSV with time, group and nodes: what the real cluster did, to check the run against")
    .optional(),
  measureFrom: z
    .string()
    .describe("the name of a step; the run's figures leave out what came before it")
    .optional(),
  thresholds: z
    .record(z.string(), strict({ min: bound, max: bound }))
    .describe(
      "by figure, or by phases.NAME.FIGURE, workloads.NAME.FIGURE, groups.NAME.FIGURE or zones.NAME.FIGURE",
    )
    .nullish(),
  sweep: strict({
    seeds: z.union(
      [
        z.int().min(1).max(1000),
        z
          .array(z.int().min(0))
          .min(1)
          .max(1000)
          .refine((list) => new Set(list).size === list.length, "list each seed once"),
        strict({
          min: z.int().min(2, "an interval needs at least 2").max(1000),
          max: z.int().min(2).max(1000),
        })
          .refine(({ min, max }) => min <= max, "min is above max; swap them")
          .describe("adds seeds until every threshold is decided"),
      ],
      "write how many, list them, or give {min, max}",
    ),
    span: durationMs.describe("each run goes on until it has measured this long"),
    variants: z
      .record(
        z.string(),
        z.record(z.string(), z.unknown(), "give its values by path, or {} for none").nullable(),
      )
      .describe("by name, each variant's values by path; the first is the baseline"),
    vary: z
      .record(z.string(), z.array(z.unknown(), "list its values, the baseline first, as in [10m, 3m]").min(1))
      .describe("by path, as for --set; the first value of each is the baseline"),
  })
    .partial()
    .nullish(),
}).meta({ title: "kwok-grpc-provider scenario" });

/** Returns the directory that a scenario's paths are relative to. */
export const directoryOf = ({ directory = "." }: { directory?: string }, file: string): string =>
  isAbsolute(directory) ? directory : join(dirname(file), directory);

/** `autoscaler.flags`, as a command line. */
export const argsOf = (flags: string[] | Record<string, string | string[]> | null | undefined): string[] =>
  Array.isArray(flags)
    ? flags
    : Object.entries(flags ?? {}).flatMap(([name, value]) =>
        [value].flat().map((each) => `--${name.replace(/^-+/, "")}=${each}`),
      );

/** A scenario file's content. */
export type ScenarioFile = z.input<typeof scenarioSchema>;
