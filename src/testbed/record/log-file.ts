import { appendFileSync, closeSync, createReadStream, openSync } from "node:fs";
import { createInterface } from "node:readline";
import { InputError, messageOf } from "../../base/errors.js";
import { check } from "../../base/schema.js";
import { eventSchema } from "./events.js";
import type { RunEvent } from "./events.js";

export const logName = "events.jsonl";

export interface LogWriter {
  append(event: RunEvent): void;
  close(): void;
}

/** Writes in batches, a tenth of a second apart. After a failed write it tells `onError` once and writes no more. */
export function createLogWriter(file: string, onError: (error: unknown) => void): LogWriter {
  let descriptor: number | undefined = openSync(file, "w");
  let lines: string[] = [];
  function shut(): void {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  }
  function flush(): void {
    const text = lines.join("");
    lines = [];
    try {
      if (descriptor !== undefined && text) appendFileSync(descriptor, text);
    } catch (error) {
      shut();
      onError(error);
    }
  }
  return {
    append(event) {
      if (descriptor !== undefined && lines.push(`${JSON.stringify(event)}\n`) === 1)
        setTimeout(flush, 100).unref();
    },
    close() {
      flush();
      shut();
    },
  };
}

const knownTypes = new Set<unknown>(eventSchema.options.map(({ shape }) => shape.type.value));

/** Logs of earlier releases keep failed launches and the cooldown among the counters, under names with a space. */
function withTypedMetrics(event: { type?: unknown; values?: object }): { type?: unknown } {
  const entries: [string, unknown][] = Object.entries(event.values ?? {});
  const launches = entries.filter(([name]) => name.startsWith("failedLaunches "));
  const cooldown = entries.find(([name]) => name === "gauge cooldown");
  return {
    ...event,
    ...(launches.length > 0 && {
      failedLaunches: Object.fromEntries(launches.map(([name, count]) => [name.replace(/^\S+ /, ""), count])),
    }),
    ...(cooldown && { isInCooldown: cooldown[1] !== 0 }),
  };
}

/** Logs of earlier releases show a simulated latency only among their settings, in the config or in a step's title. */
const withLatency = (event: {
  type?: unknown;
  settings?: object;
}): { type?: unknown; hasLatency: boolean } => ({
  hasLatency: Object.entries(event.settings ?? {}).some((setting) => /calls.*latency/.test(setting.join())),
  ...event,
});

/** A last line that a kill cut short is dropped. A type of event that a later release has added counts as a tick. */
export async function* readLog(file: string): AsyncGenerator<RunEvent> {
  let number = 0;
  let brokenLine = 0;
  let hasBegun = false;
  const refuse = (problem: string, cause?: unknown): InputError =>
    new InputError(`${file}${problem}. Pass a directory that \`run\` wrote, with its ${logName} unchanged.`, {
      cause,
    });
  try {
    for await (const line of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
      number++;
      if (!line.trim()) continue;
      if (brokenLine) throw refuse(`, line ${brokenLine}: not JSON`);
      let value: { type?: unknown } | null;
      try {
        value = JSON.parse(line.trim()) as typeof value;
      } catch {
        brokenLine = number;
        continue;
      }
      if (!hasBegun && value?.type !== "run") break;
      hasBegun = true;
      if (value?.type === "run") value = withLatency(value);
      if (value?.type === "metrics") value = withTypedMetrics(value);
      if (knownTypes.has(value?.type))
        yield (
          eventSchema.safeParse(value).data ??
          check(eventSchema, value, `${file}, line ${number}`, { keepNulls: true })
        );
      else yield { type: "tick", at: 0 };
    }
  } catch (error) {
    throw error instanceof InputError ? error : refuse(`: cannot be read (${messageOf(error)})`, error);
  }
  if (!hasBegun) throw refuse(": does not begin with a run");
}
