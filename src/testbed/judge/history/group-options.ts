import type { Flags } from "../../../autoscaler/flags.js";
import type { AutoscalingOptions } from "../../../cloud/config/simulation.js";
import type { GroupFacts } from "../../record/events.js";

export const optionsOf = (group: GroupFacts | undefined): AutoscalingOptions =>
  (group?.behaviour.autoscalingOptions ?? {}) as AutoscalingOptions;

const optionByFlag = {
  "scale-down-unneeded-time": "scaleDownUnneededTime",
  "scale-down-unready-time": "scaleDownUnreadyTime",
  "max-node-provision-time": "maxNodeProvisionTime",
} as const;
export type GroupTimer = keyof typeof optionByFlag;

/** Returns how long a timer lasts for a group, whose own option goes over the flag. */
export function timerSeconds(flags: Flags, flag: GroupTimer, group: GroupFacts | undefined): number {
  const ownMs = optionsOf(group)[optionByFlag[flag]];
  return ownMs === undefined ? flags.seconds(flag) : ownMs / 1000;
}

/** Names what sets a flag's value for the group: its own option if it has one, and otherwise the flag. */
export function settingFor(flag: string, group: GroupFacts): string {
  const option = flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  return option in optionsOf(group) ? `${option} in the autoscalingOptions of ${group.id}` : `--${flag}`;
}
