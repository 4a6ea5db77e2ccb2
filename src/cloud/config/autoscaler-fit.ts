import { compareVersions } from "../../base/versions.js";
import type { GroupSpec } from "./groups.js";

export const noDevicesFromZero =
  "the protocol cannot carry ResourceSlices in a template, so a claim scales the group up only once one of its nodes has been Ready for a minute";

/** What an autoscaler makes of the groups that their author would not expect. Without a version, what any release might. */
export function misfitsWithAutoscaler(
  groups: GroupSpec[],
  autoscaler?: { version: string | undefined; flags: string[] },
): string[] {
  const version = autoscaler?.version;
  const isIn = (from: string, before: string): boolean =>
    version ? compareVersions(version, from) >= 0 && compareVersions(version, before) < 0 : !autoscaler;
  const isOn = (flag: string): boolean =>
    Boolean(autoscaler?.flags.some((each) => each === flag || each === `${flag}=true`));
  const idsWith = (test: (group: GroupSpec) => unknown): string =>
    groups
      .filter(test)
      .map(({ id }) => id)
      .join(", ");
  const overriding = idsWith(({ behaviour }) => behaviour.autoscalingOptions);
  const misfits: string[] = [];
  const note = (ids: string, applies: boolean, text: string): void => {
    if (ids && applies)
      misfits.push(`autoscalingOptions (${ids}): ${text}${version ? `; this autoscaler is ${version}` : ""}`);
  };
  note(
    overriding,
    isIn("1.35", "2") || isIn("1.27", "1.29"),
    "any override zeroes what the protocol cannot carry: the node start-up time from autoscaler 1.35, the provision time on 1.27 and 1.28, and --ignore-daemonsets-utilization on 1.28 to 1.32",
  );
  note(
    overriding,
    isIn("1.28", "1.33") && isOn("--ignore-daemonsets-utilization"),
    "any override turns --ignore-daemonsets-utilization off for the group",
  );
  for (const option of ["zeroOrMaxNodeScaling", "ignoreDaemonSetsUtilization"] as const)
    note(
      idsWith(({ behaviour }) => behaviour.autoscalingOptions?.[option] !== undefined),
      isIn("1", "1.33"),
      `${option} is ignored by autoscalers before 1.33`,
    );
  if (isOn("--enable-csi-node-aware-scheduling") && !groups.some(({ equipment }) => equipment.csiDrivers))
    misfits.push(
      "--enable-csi-node-aware-scheduling aborts every loop while a node has no CSINode; add one to a template",
    );
  return misfits;
}
