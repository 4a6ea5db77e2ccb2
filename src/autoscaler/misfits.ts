import { parseQuantity } from "../base/quantity.js";
import { compareVersions } from "../base/versions.js";
import { optionCaveats } from "../cloud/config/autoscaler-fit.js";
import type { Config } from "../cloud/config/config.js";
import { makesCsiNodes } from "../cloud/config/equipment.js";
import { droppedBalancingFlags } from "./balancing.js";
import type { Flags } from "./flags.js";

/** What this autoscaler makes of the groups that their author would not expect. */
export function misfitsWithAutoscaler(
  { groups, settings }: Config,
  { version, flags }: { version: string | undefined; flags: Flags },
): string[] {
  const isIn = ([from, before]: [string, string]): boolean =>
    version !== undefined && compareVersions(version, from) >= 0 && compareVersions(version, before) < 0;
  const misfits = optionCaveats(groups)
    .filter(({ releases, flag }) => releases.some(isIn) && (!flag || flags.isOn(flag)))
    .map(({ text }) => `${text}; this autoscaler is ${version}`);
  if (flags.isOn("enable-csi-node-aware-scheduling") && !makesCsiNodes(groups))
    misfits.push(
      "--enable-csi-node-aware-scheduling aborts every loop while a node has no CSINode; remove nodes.skipCSINode from the config, or set the flag to false",
    );
  const shapes = groups.map(({ offerings: [{ template }] }) => ({
    labels: template.labels,
    cpu: parseQuantity(template.status.allocatable.cpu ?? "0") ?? 0,
  }));
  const dropped = droppedBalancingFlags({ version, flags }, shapes, settings.partitions);
  return dropped ? [...misfits, dropped] : misfits;
}
