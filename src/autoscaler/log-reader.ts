import { parsePlan, scaleUp } from "./decision-rules.js";
import type { Growth } from "./decision-rules.js";
import type { LogRecord } from "./log-record.js";
import type { Said } from "./said.js";
import { understand, withPlainKeys } from "./words.js";

/** Returns a function that takes each record of a log in turn, and joins what the autoscaler tells in several. */
export function createLogReader(): (record: LogRecord) => Said[] {
  let plan: Growth[] = [];
  let unplaced: string | undefined;

  /** The line that sets a group's size lacks the size before, and the plan may lack the group. */
  function carryOut(group: string | undefined, size: number): Said[] {
    const growth = plan.find((each) => each.to === size && (each.group ?? group) === group);
    plan = plan.filter((each) => each !== growth);
    return growth && group ? [{ type: "decision", channel: "log", ...scaleUp({ ...growth, group }) }] : [];
  }

  return (record) => {
    const { message, fields } = record;
    if (/[Ff]inal scale-up plan/.test(message)) plan = parsePlan(fields.scaleUpInfos ?? message);
    const setting = /^Scale-up: setting group (?:size$|(.+) size to (\d+)$)/.exec(message);
    if (setting)
      return carryOut(setting[1] ?? withPlainKeys(fields).group, Number(setting[2] ?? fields.size));
    // In a trial drain, the pod that finds no place is named before the verdict on its node.
    if (message.startsWith("Simulating node")) unplaced = undefined;
    unplaced = /^failed to find place for ([^\s:]+)/.exec(message)?.[1] ?? unplaced;
    return understand(record, "log").map((said) =>
      said.type === "note" && said.reason === "no-place-to-move" ? { ...said, pod: unplaced } : said,
    );
  };
}
