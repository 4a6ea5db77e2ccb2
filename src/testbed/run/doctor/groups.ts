import type { Flags } from "../../../autoscaler/flags.js";
import { misfitsWithAutoscaler } from "../../../autoscaler/misfits.js";
import { noDevicesFromZero } from "../../../cloud/config/autoscaler-fit.js";
import type { Config } from "../../../cloud/config/config.js";
import { groupNamedBy } from "../../../cloud/fleet/ownership.js";
import type { KubeNode } from "../../../kube/node.js";
import type { Finding } from "./finding.js";

/** Settings that the autoscaler cannot act on. */
export function checkGroups(
  config: Config,
  nodes: KubeNode[],
  autoscaler: { version: string | undefined; flags: Flags },
): Finding[] {
  const populated = new Set(nodes.map(groupNamedBy));
  return [
    ...config.groups
      .filter(({ id, equipment }) => equipment.slices.length > 0 && !populated.has(id))
      .map(({ id }): Finding => ({
        check: "dra-from-zero",
        problem: `Group "${id}" has DRA devices but no node, and cannot start from zero: ${noDevicesFromZero}.`,
        fix: "Give its template a min-count of 1.",
      })),
    ...misfitsWithAutoscaler(config, autoscaler)
      // That one holds for any override, and nothing can be done about it.
      .filter((misfit) => !misfit.includes("any override zeroes"))
      .map((misfit): Finding => ({
        check: "ignored-option",
        problem: `${misfit}.`,
        fix: "Change the setting, or use an autoscaler that takes it.",
      })),
  ];
}
