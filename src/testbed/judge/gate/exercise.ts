import { defaultsOf } from "../../../autoscaler/defaults.js";
import { activitiesOf } from "../../../autoscaler/flag-activities.js";
import type { Activity } from "../../../autoscaler/flag-activities.js";
import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import { meaningOf, readFlags } from "../../../autoscaler/flags.js";
import type { Flags } from "../../../autoscaler/flags.js";
import { figureTable } from "../figures/figures.js";
import type { Limit, Unproven } from "./verdict.js";

/** How a run was set up, and what its autoscaler met with. These are keys of its result. */
export interface Trial {
  autoscalerFlags: string[];
  versions: Record<string, string | null>;
  settings?: Record<string, string>;
  exercised: Partial<Record<Activity, string[]>>;
}

/** A setting that differs, and what it takes to be used: anywhere, or in one group. */
interface Change {
  setting: string;
  needs: Activity[];
  group?: string;
}

const surge = "surge: {by: 50%, for: 15m}";
const settle = "sleep: 30m, or longer than its timers";

/** What did not happen, and the steps that bring it about. */
const words: Record<Activity, [lack: string, fix: string]> = {
  "scale-up": ["scaled up", `Add a step such as ${surge}`],
  "scale-down": ["removed a node", `Add the steps ${surge} and ${settle}`],
  drain: [
    "drained a node that had pods",
    `Add a fall in load that leaves nodes part full, and then ${settle}`,
  ],
  "gpu-scale-down": ["removed a GPU node", `Add a step that scales GPU pods down, and then ${settle}`],
  "failed-launch": [
    "had a launch fail",
    `Add a stock-out, as in simulation: {groups: {NAME: {capacity: 0}}}, and then ${surge}`,
  ],
  "group-limit": ["came to the limit", "Add a surge that does, to see what it costs pods"],
  "cluster-limit": ["came to the limit", "Add a surge that does, to see what it costs pods"],
  "unready-node": [
    "had a node stay unready",
    "Add simulation: {defaults: {neverReadyRate: 0.2}}, and then surge: {by: 50%, for: 45m}",
  ],
};

/** Returns the upper end of `max-nodes-total`, or of a range such as `cores-total` has. Zero and nothing are no limit. */
const upperLimitOf = (text: string): number => Number(text.split(":").at(-1)) || Infinity;

/** A lower limit does its harm only once the cluster comes to it. */
const lowersLimit = (name: string, before: Flags, after: Flags): boolean =>
  /^(max-nodes|cores|memory|gpu)-total$/.test(name) &&
  upperLimitOf(after.text(name)) < upperLimitOf(before.text(name));

function flagsOf({ autoscalerFlags, versions }: Trial): Flags {
  return readFlags(autoscalerFlags, defaultsOf(versions.autoscaler));
}

const meaningIn = (flags: Flags, name: string): string =>
  [...new Set([...flags.all(name), flags.text(name)].map(meaningOf))].sort().join(" ");

const changedFlags = (before: Flags, after: Flags): Change[] =>
  [...new Set([...before.names, ...after.names])]
    .filter((name) => roleOfFlag(name) !== "wiring" && meaningIn(before, name) !== meaningIn(after, name))
    .map((name) => ({
      setting: name,
      needs: lowersLimit(name, before, after) ? ["cluster-limit"] : activitiesOf(name),
    }));

/** The keys are those of a result's `settings`. The simulated cloud and the steps are the test, and not under test. */
function changeOf(key: string, isLower: boolean): Change | undefined {
  if (key.startsWith("priorities.")) return { setting: "the priorities", needs: ["scale-up"] };
  const [, group, limit] = /^groups\.(.+)\.(min|max)$/.exec(key) ?? [];
  if (limit)
    return {
      setting: `the ${limit} of ${group}`,
      needs: [limit === "min" ? "scale-down" : isLower ? "group-limit" : "scale-up"],
      group,
    };
  const [, owner, option] =
    /^config\.simulation\.(?:groups\.(.+)|defaults)\.autoscalingOptions\.(\w+)$/.exec(key) ?? [];
  if (!option) return undefined;
  const flag = option
    .replace("DaemonSets", "Daemonsets")
    .replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return { setting: owner ? `${option} of ${owner}` : option, needs: activitiesOf(flag), group: owner };
}

function changesBetween(base: Trial, own: Trial): Change[] {
  const { settings: before = {} } = base;
  const { settings: after = {} } = own;
  const keys = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  const version: Change[] =
    base.versions.autoscaler === own.versions.autoscaler
      ? []
      : [{ setting: "the autoscaler's version", needs: ["scale-up", "scale-down"] }];
  const all = [
    ...changedFlags(flagsOf(base), flagsOf(own)),
    ...version,
    ...keys.flatMap((key) => changeOf(key, Number(after[key]) < Number(before[key])) ?? []),
  ];
  return [...new Map(all.map((change) => [change.setting, change])).values()];
}

/** Returns the changed settings that no run of either side had a use for. A gate only on the loop's cost needs none. */
export function unexercised(bases: Trial[], owns: Trial[], limits: Limit[]): Unproven[] {
  const [base] = bases;
  const [own] = owns;
  if (!base || !own || limits.every(({ figure }) => figureTable[figure].topic === "loop")) return [];
  const runs = [...bases, ...owns];
  return changesBetween(base, own).flatMap(({ setting, needs, group }) => {
    const lacking = needs.findLast((activity) =>
      runs.every(
        ({ exercised: { [activity]: groups } }) =>
          !groups || (group !== undefined && !groups.includes(group)),
      ),
    );
    if (!lacking) return [];
    const [lack, fix] = words[lacking];
    return {
      claim: `the change in ${setting} is harmless`,
      reason: `no run ${lack}${group === undefined ? "" : ` in ${group}`} in its measured time, so the change was never used. ${fix}`,
    };
  });
}
