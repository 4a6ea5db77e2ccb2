import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { describeUnknownKey, check } from "../../../base/schema.js";
import { parseDocuments } from "../../../base/yaml.js";
import { keys } from "../../../cloud/config/keys.js";
import { delay } from "../../../cloud/config/simulation.js";
import type { Delay } from "../../../cloud/config/simulation.js";
import type { StringMap } from "../../../kube/node.js";

const timeNames = ["startsIn", "runsFor", "stopsIn"] as const;
const timeKeys: string[] = timeNames.map((name) => keys[name]);

/** How long a pod takes to become Ready, to finish its work, and to stop. kwok's stages read them from annotations. */
export type PodTimes = Partial<Record<(typeof timeNames)[number], Delay>>;

export const defaultGraceSeconds = 30;

/** For a draw, the time that 99% stay within. */
export const longestSeconds = (time: Delay): number =>
  (typeof time === "number" ? time : "max" in time ? time.max : time.p99) / 1000;

const durationText = (ms: number): string => `${Number((ms / 1000).toFixed(3))}s`;

const textOf = (time: Delay): string =>
  typeof time === "number"
    ? durationText(time)
    : `{${Object.entries(time)
        .map(([end, ms]) => `${end}: ${durationText(ms)}`)
        .join(", ")}}`;

export const annotationsFor = (times: PodTimes): StringMap =>
  Object.fromEntries(
    timeNames.flatMap((name) => (times[name] === undefined ? [] : [[keys[name], textOf(times[name])]])),
  );

const annotationText = z.string('write a duration, or a range in quotes, such as "{min: 20s, max: 1m}"');

/** kwok would take a wrong value as no time at all, so it is refused here. */
export function readPodTimes(annotations: Record<string, unknown> | undefined, source: string): PodTimes {
  const mistyped = Object.keys(annotations ?? {}).find(
    (key) => /^kwok-grpc-provider\/(start|run|stop)/i.test(key) && !timeKeys.includes(key),
  );
  if (mistyped) throw new InputError(`${source}: annotations: ${describeUnknownKey(mistyped, timeKeys)}.`);
  return Object.fromEntries(
    timeNames.flatMap((name) => {
      const [written, where] = [annotations?.[keys[name]], `${source}: ${keys[name]}`];
      if (written === undefined) return [];
      const [value] = parseDocuments({ name: where, text: check(annotationText, written, where) });
      return [[name, check(delay, value, where)]];
    }),
  );
}
