import { z } from "zod";
import { formatDate } from "../../../base/wording.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";

const hint =
  'write a time of day in UTC, such as "01:50", or a date with it, such as "2026-03-02T01:50:00+01:00"';
/** A Monday, so that a schedule for weekdays fires whatever day it is run on. */
const plainDay = "2024-01-01";
const pattern = /^(?:(20[0-8]\d-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:\d\d)?$/;

/** Reads `startAt` as milliseconds since the Unix epoch. */
export const startTime = z.string(hint).transform((text, context) => {
  const [, day = plainDay, hours = "", minutes, seconds = "", zone = "Z"] = pattern.exec(text.trim()) ?? [];
  const ms = Date.parse(`${day}T${hours.padStart(2, "0")}:${minutes}${seconds}${zone.replace("UTC", "Z")}`);
  // Date takes 30 February as a day in March.
  if (ms > 0 && new Date(day).toISOString().startsWith(day)) return ms;
  context.addIssue(`${JSON.stringify(text)} is not a time; ${hint}`);
  return z.NEVER;
});

export const hasCronJobs = (steps: Step[]): boolean =>
  allSteps(steps).some(({ workloads = [], kinds = [] }) =>
    [...workloads, ...kinds].some(({ kind }) => kind === "CronJob"),
  );

/** Returns the step that `startAt` adds to the end of the setup. */
export const clockStep = (ms: number, others: Step[], file: string): Step => ({
  type: "startAt",
  source: `${file}: startAt`,
  name: undefined,
  title: `set the clock to ${formatDate(ms / 1000)}`,
  task: { do: "set-clock", ms, hasCronJobs: hasCronJobs(others) },
});
