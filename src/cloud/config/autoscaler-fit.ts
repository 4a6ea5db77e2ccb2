import type { GroupSpec } from "./groups.js";

export const noDevicesFromZero =
  "the protocol cannot carry ResourceSlices in a template, so a claim scales the group up only once one of its nodes has been Ready for a minute";

/** What some autoscalers make of `autoscalingOptions` that their author would not expect. */
export interface Caveat {
  text: string;
  releases: [from: string, before: string][];
  /** It holds only with this flag on. */
  flag?: string;
}

export function optionCaveats(groups: GroupSpec[]): Caveat[] {
  function about(isConcerned: (group: GroupSpec) => unknown, caveat: Caveat): Caveat[] {
    const ids = groups.filter(isConcerned).map(({ id }) => id);
    return ids.length > 0
      ? [{ ...caveat, text: `autoscalingOptions (${ids.join(", ")}): ${caveat.text}` }]
      : [];
  }
  const overrides = ({ behaviour }: GroupSpec): unknown => behaviour.autoscalingOptions;
  return [
    ...about(overrides, {
      text: "any override zeroes what the protocol cannot carry: the node start-up time from autoscaler 1.35, the provision time on 1.27 and 1.28, and --ignore-daemonsets-utilization on 1.28 to 1.32",
      releases: [
        ["1.27", "1.29"],
        ["1.35", "2"],
      ],
    }),
    ...about(overrides, {
      text: "any override turns --ignore-daemonsets-utilization off for the group",
      releases: [["1.28", "1.33"]],
      flag: "ignore-daemonsets-utilization",
    }),
    ...(["zeroOrMaxNodeScaling", "ignoreDaemonSetsUtilization"] as const).flatMap((option) =>
      about(({ behaviour }) => behaviour.autoscalingOptions?.[option] !== undefined, {
        text: `${option} is ignored by autoscalers before 1.33`,
        releases: [["1", "1.33"]],
      }),
    ),
  ];
}
