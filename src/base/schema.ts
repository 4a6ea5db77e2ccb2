import { z } from "zod";
import { InputError } from "./errors.js";
import { nearest } from "./nearest.js";

export function describeUnknownKey(key: string, known: string[]): string {
  return `unknown key "${key}"; the nearest known one is "${nearest(key, known)}"`;
}

/** An object that refuses unknown keys and suggests the nearest known one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys
            .slice(0, 3)
            .map((key) => describeUnknownKey(key, Object.keys(shape)))
            .join("; ")
        : undefined,
  });
}

/** In YAML a key with nothing after it is null; people mean it as absent. */
function dropNulls(value: unknown, sparedKey?: string): unknown {
  if (Array.isArray(value)) return value.map((item) => dropNulls(item, sparedKey));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([, child]) => child !== null);
  return Object.fromEntries(
    entries.map(([key, child]) => [key, key === sparedKey ? child : dropNulls(child, sparedKey)]),
  );
}

function describe(issue: z.core.$ZodIssue, parents: PropertyKey[]): string[] {
  const path = [...parents, ...issue.path];
  if (issue.code === "invalid_union") {
    // Report the alternative that the user came closest to: right type, then known keys.
    const fitting = issue.errors.filter(
      (issues) =>
        !issues.every(({ code, path: at }) => at.length === 0 && /^invalid_(type|union|value)$/.test(code)),
    );
    const closest =
      fitting.find((issues) => issues.every(({ code }) => code !== "unrecognized_keys")) ?? fitting[0];
    if (closest) return closest.flatMap((inner) => describe(inner, path));
  }
  return [path.length > 0 ? `${z.core.toDotPath(path)}: ${issue.message}` : issue.message];
}

/** Validates `value`, or throws an InputError that names `source` and each wrong field. */
export function check<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  source: string,
  { keepNulls, keepNullsBelow }: { keepNulls?: boolean; keepNullsBelow?: string } = {},
): z.output<Schema> {
  let result: z.ZodSafeParseResult<z.output<Schema>>;
  try {
    result = schema.safeParse(keepNulls ? value : dropNulls(value, keepNullsBelow), {
      error: (issue) =>
        issue.code === "invalid_type" && issue.input === undefined
          ? `missing; add it (${issue.expected})`
          : undefined,
    });
  } catch (cause) {
    // The library passes a list's problems on as arguments, of which the stack holds about 100,000.
    if (!(cause instanceof RangeError)) throw cause;
    throw new InputError(
      `${source}: has too many wrong values to list, or is nested too deep. Check a short part of it first.`,
      { cause },
    );
  }
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 10)
    .flatMap((issue) => describe(issue, []))
    .slice(0, 30);
  throw new InputError(problems.map((problem) => `${source}: ${problem}`).join("\n"));
}
