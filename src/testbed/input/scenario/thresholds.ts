import { z } from "zod";
import { durationMs } from "../../../base/duration.js";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import type { Progress } from "../../../base/progress.js";
import { parseQuantity } from "../../../base/quantity.js";
import { check, strict } from "../../../base/schema.js";
import { figuresOf, figureTable, hasNeed } from "../../judge/figures/figures.js";
import type { FigureName } from "../../judge/figures/figures.js";
import { pathOf } from "../../judge/figures/scope.js";
import type { Part } from "../../judge/figures/scope.js";
import type { Bounds } from "../../judge/gate/bounds.js";
import type { RelativeThreshold } from "../../judge/gate/relative.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";

export function boundsOf<Value extends z.ZodType<number>>(value: Value): z.ZodType<Bounds> {
  return strict({ min: value.optional(), max: value.optional() }).refine(
    ({ min, max }: Bounds) => (min ?? max) !== undefined && (min ?? -Infinity) <= (max ?? Infinity),
    "give min, max, or both in that order",
  );
}

const seconds = z.union(
  [z.number(), durationMs.transform((ms) => ms / 1000)],
  "write seconds, or a duration such as 30s",
);

export interface FigurePath {
  scope?: string;
  figure: FigureName;
}

/** `cost`, `phases.morning.podWaitP99`, `groups.spot.cost` or `zones.a.peakNodes`. A name may hold dots. */
function parseFigurePath(path: string, source: string): FigurePath {
  const [, part, name, written = path] =
    /^(?:(phases|workloads|groups|zones)\.(.+)\.)?([^.]*)$/s.exec(path) ?? [];
  const known = figuresOf(part === "phases" ? undefined : (part as Part | undefined));
  const figure = known.find((each) => each === written);
  if (figure) return part ? { scope: `${part}.${name}`, figure } : { figure };
  const hint = written.includes(".") ? " Begin a path with phases, workloads, groups or zones." : "";
  throw new InputError(
    `${source}: "${written}" is not a figure${part ? ` of ${part}` : ""}; the nearest is "${nearest(written, known)}".${hint}`,
  );
}

const bytesHint = "write an amount with its unit, such as 500Mi";
const bytes = z
  .string(bytesHint)
  .regex(/^\d+(\.\d+)?([KMG]i|[kMG])$/, bytesHint)
  .transform((text) => parseQuantity(text) ?? 0);

function valueOf(figure: FigureName): z.ZodType<number> {
  const { unit } = figureTable[figure];
  if (unit === "bytes") return bytes;
  return unit === "seconds" || figure === "unavailablePodSeconds" ? seconds : z.number();
}

/** `+2%`, `-30s` or `+5`. Undefined for a value without a sign. */
function parseRelative(
  target: FigurePath,
  side: "min" | "max",
  value: unknown,
  source: string,
): RelativeThreshold | undefined {
  const [, sign, size = "", percent] =
    (typeof value === "string" && /^([+-]) *(.+?) *(%?)$/.exec(value.trim())) || [];
  if (!sign) return undefined;
  const amount = check(
    percent ? z.number("write a percentage such as +2%") : valueOf(target.figure),
    Number.isNaN(Number(size)) ? size : Number(size),
    source,
  );
  return {
    ...target,
    side,
    amount: ((sign === "-" ? -1 : 1) * amount) / (percent ? 100 : 1),
    isShare: percent === "%",
  };
}

const errorShare = z.union(
  [
    z.number(),
    z
      .string()
      .regex(/^[+-]?\d+(\.\d+)? *%$/, "write a share such as 0.05 or 5%")
      .transform((text) => Number.parseFloat(text) / 100),
  ],
  "write a share such as 0.05 or 5%",
);

/** An error's sign is its direction, and names no baseline. A lone `max` holds both ways, or a model far below would pass. */
function errorBounds(written: unknown, isSigned: boolean, source: string): Bounds {
  const { min, max } = check(boundsOf(errorShare), written, source);
  return { min: min ?? (isSigned && max !== undefined && max >= 0 ? 0 - max : undefined), max };
}

export interface Thresholds {
  absolute: (FigurePath & Bounds)[];
  relative: RelativeThreshold[];
}

function parseThresholds(
  written: Record<string, { min?: unknown; max?: unknown }>,
  source: string,
): Thresholds {
  const all: Thresholds = { absolute: [], relative: [] };
  for (const [path, { ...bounds }] of Object.entries(written)) {
    const target = parseFigurePath(path, source);
    if (hasNeed(target.figure, "real-cluster")) {
      all.absolute.push({
        ...target,
        ...errorBounds(bounds, figureTable[target.figure].better === "neither", `${source}.${path}`),
      });
      continue;
    }
    const before = all.relative.length;
    for (const side of ["min", "max"] as const) {
      const value = bounds[side];
      const relative = parseRelative(target, side, value, `${source}.${path}.${side}`);
      if (!relative && typeof value === "string" && value.endsWith("%"))
        throw new InputError(
          `${source}.${path}.${side}: write +${value} to allow that much above a baseline; a share itself is a number such as 0.5.`,
        );
      if (relative && all.relative.push(relative)) delete bounds[side];
    }
    if (all.relative.length === before || Object.keys(bounds).length > 0)
      all.absolute.push({
        ...target,
        ...check(boundsOf(valueOf(target.figure)), bounds, `${source}.${path}`),
      });
  }
  return all;
}

/** `cost<=+5%`, as `compare --threshold` takes it. */
export function parseComparison(text: string): RelativeThreshold {
  const source = `--threshold ${text}`;
  const [, path = "", operator, value] = /^(.+?) *([<>])=(.+)$/s.exec(text.trim()) ?? [];
  const threshold =
    operator && parseRelative(parseFigurePath(path, source), operator === "<" ? "max" : "min", value, source);
  if (!threshold)
    throw new InputError(
      `${source}: write a figure, <= or >=, and a change with its sign, in quotes: 'cost<=+5%' or 'podWaitMean<=+10s'.`,
    );
  return threshold;
}

export function checkScopes(
  paths: FigurePath[],
  part: "phases" | Part,
  names: Set<string>,
  source: string,
): void {
  for (const { scope } of paths) {
    const name = scope?.startsWith(`${part}.`) ? scope.slice(part.length + 1) : undefined;
    if (name === undefined || names.has(name)) continue;
    const close = nearest(name, names);
    throw new InputError(
      `${source}: ${scope}: there is no such ${part.slice(0, -1)}${close ? `; the nearest is "${close}"` : part === "phases" ? "; give a step that name" : ""}.`,
    );
  }
}

/** Errors of both directions cancel in `nodeHoursError`, so a check by that alone also holds the gaps to this share. */
const widestGap = 0.2;

/** A scenario's, with each phase and workload checked against its steps. `workloadNames` are by id. */
export function resolveThresholds(
  written: Parameters<typeof parseThresholds>[0],
  steps: Step[],
  workloadNames: Map<string, string>,
  source: string,
  warn: Progress,
): Thresholds {
  const { absolute, relative } = parseThresholds(written, source);
  const checksWhole = (name: FigureName): boolean =>
    absolute.some(({ scope, figure }) => !scope && figure === name);
  if (checksWhole("nodeHoursError") && !checksWhole("nodeHoursGap"))
    absolute.push({ figure: "nodeHoursGap", max: widestGap });
  const thresholds = [...absolute, ...relative];
  for (const threshold of thresholds) {
    const name = workloadNames.get(threshold.scope?.replace(/^workloads\./, "") ?? "");
    if (name) threshold.scope = `workloads.${name}`;
  }
  for (const { scope, figure, min = 0, max = 0 } of absolute)
    if (figureTable[figure].unit === "share" && Math.max(min, max) > 1)
      warn(`${source}.${pathOf(scope, figure)}: this is a share from 0 to 1; write 0.6 for 60%`);
  const unchecked = absolute.find(({ figure }) => hasNeed(figure, "real-cluster"));
  if (unchecked && !steps.some(({ observed }) => observed))
    throw new InputError(
      `${source}.${unchecked.figure}: there is nothing to compare with; add observed: FILE.`,
    );
  checkScopes(
    thresholds,
    "phases",
    new Set(steps.flatMap(({ name, title, changesLoad }) => name ?? (changesLoad ? title : []))),
    source,
  );
  checkScopes(
    thresholds,
    "workloads",
    new Set([...workloadNames.values(), ...allSteps(steps).flatMap(({ podOwners = [] }) => podOwners)]),
    source,
  );

  return { absolute, relative };
}
