import { readFile, stat } from "node:fs/promises";
import { decode } from "@msgpack/msgpack";
import { z } from "zod";
import { InputError, messageOf } from "../../../base/errors.js";
import { check } from "../../../base/schema.js";

const object = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().default("default") }),
  spec: z.record(z.string(), z.unknown()).optional(),
});
export type TracedObject = z.output<typeof object>;

const life = z.union([
  z.object({ Finished: z.tuple([z.number(), z.number()]) }),
  z.object({ Running: z.number() }),
  z.literal("Empty"),
]);

const traceSchema = z.object({
  version: z.literal(2, "only version 2 of SimKube's format is read; export the trace again"),
  events: z
    .array(z.object({ ts: z.number(), applied_objs: z.array(object), deleted_objs: z.array(object) }))
    .min(1),
  pod_lifecycles: z.record(z.string(), z.record(z.string(), z.array(life))).default({}),
});

export interface SimKubeTrace {
  /** Seconds since the trace's first event, in order. */
  changes: { at: number; object: TracedObject; isDeletion: boolean }[];
  /** When each pod of an object ran, if the trace says. */
  livesOf(object: TracedObject): { start: number; end: number }[] | undefined;
}

const largestBytes = 256 * 2 ** 20;

export async function readSimKube(file: string): Promise<SimKubeTrace> {
  let value: unknown;
  try {
    if ((await stat(file)).size > largestBytes) throw new Error("it is larger than the limit of 256 MiB");
    // Some of its maps have a pair or a hash as their key.
    value = decode(await readFile(file), { mapKeyConverter: (key) => [key].flat().join(" ") });
  } catch (cause) {
    throw new InputError(
      `${file}: cannot be read as a SimKube trace (${messageOf(cause)}). A pod trace in CSV must end in .csv.`,
      { cause },
    );
  }
  const { events, pod_lifecycles: lifecycles } = check(traceSchema, value, file);
  const sorted = events.toSorted((a, b) => a.ts - b.ts);
  const origin = sorted[0]?.ts ?? 0;
  return {
    changes: sorted.flatMap(({ ts, applied_objs: applied, deleted_objs: deleted }) => [
      ...applied.map((each) => ({ at: ts - origin, object: each, isDeletion: false })),
      ...deleted.map((each) => ({ at: ts - origin, object: each, isDeletion: true })),
    ]),
    livesOf({ apiVersion, kind, metadata: { namespace, name } }) {
      const lives = lifecycles[`${apiVersion}.${kind} ${namespace}/${name}`];
      return (
        lives &&
        Object.values(lives)
          .flat()
          .flatMap((each) => {
            if (each === "Empty") return [];
            const [start, end] = "Finished" in each ? each.Finished : [each.Running, Infinity];
            return [{ start: Math.max(0, start - origin), end: end - origin }];
          })
      );
    },
  };
}
