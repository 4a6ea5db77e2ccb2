import { z } from "zod";
import type { Bounds } from "../analysis/bounds.js";
import { figuresOf, figureTable } from "../analysis/figures.js";
import type { FigureName, Part } from "../analysis/figures.js";
import { durationMs } from "../config/duration.js";
import { nearest } from "../config/nearest.js";
import { check, strict } from "../config/schema.js";
import { InputError } from "../errors.js";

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

/** `cost`, `phases.morning.podWaitP99`, `workloads.web.evictions` or `groups.spot.cost`. A name may hold dots. */
export function parseFigurePath(path: string, source: string): FigurePath {
  const [, part, name, written = path] = /^(?:(phases|workloads|groups)\.(.+)\.)?([^.]*)$/s.exec(path) ?? [];
  const known = figuresOf(part === "phases" ? undefined : (part as Part | undefined));
  const figure = known.find((each) => each === written);
  if (figure) return part ? { scope: `${part}.${name}`, figure } : { figure };
  const hint = written.includes(".") ? " Begin a path with phases, workloads or groups." : "";
  throw new InputError(
    `${source}: "${written}" is not a figure${part ? ` of ${part}` : ""}; the nearest is "${nearest(written, known)}".${hint}`,
  );
}

export function parseThresholds(written: Record<string, unknown>, source: string): (FigurePath & Bounds)[] {
  return Object.entries(written).map(([path, bounds]) => {
    const target = parseFigurePath(path, source);
    const isTime = figureTable[target.figure].unit === "seconds" || target.figure === "unavailablePodSeconds";
    return { ...target, ...check(boundsOf(isTime ? seconds : z.number()), bounds, `${source}.${path}`) };
  });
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
