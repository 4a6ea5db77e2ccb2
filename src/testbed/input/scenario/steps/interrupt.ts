import { z } from "zod";
import { durationMs } from "../../../../base/duration.js";
import { strict } from "../../../../base/schema.js";
import { drainHint } from "../../../../cloud/config/simulation.js";
import { defineStep } from "../step.js";

const shareHint = "write a number above 0 and up to 1, such as 0.5 for half";

export const interrupt = defineStep({
  schema: strict({
    group: z.string().optional(),
    zone: z.string().optional(),
    share: z.number(shareHint).gt(0, shareHint).max(1, shareHint).default(1),
    notice: durationMs
      .prefault("2m")
      .describe("how long the nodes carry the taint first; the step lasts that long"),
    drain: z
      .boolean("write true or false, unquoted")
      .default(false)
      .describe("cordon the nodes and evict their pods during the notice, as a termination handler does"),
  })
    .refine(({ group, zone }) => (group ?? zone) !== undefined, "name a group, a zone, or both")
    .refine(({ drain, notice }) => !drain || notice > 0, drainHint),
  resolve({ group, zone, share, notice: noticeMs, drain }) {
    const place = [group, zone && `zone ${zone}`].filter(Boolean).join(" in ");
    return {
      title: `interrupt ${share === 1 ? "all" : `${Number((share * 100).toPrecision(3))}%`} of ${place}${drain ? ", with a drain" : ""}`,
      seconds: noticeMs / 1000,
      groups: group === undefined ? [] : [group],
      zones: zone === undefined ? [] : [zone],
      task: { do: "interrupt", group, zone, place, share, drain, seconds: noticeMs / 1000 },
    };
  },
});
