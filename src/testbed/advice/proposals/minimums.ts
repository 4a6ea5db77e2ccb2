import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { plural } from "../../../base/wording.js";
import type { GroupSpec } from "../../../cloud/config/groups.js";
import { zoneOf } from "../../../cloud/config/offerings.js";
import { changeNameOf } from "../../input/changes/groups.js";
import type { Evidence } from "../evidence/evidence.js";
import { asToday, nodesFilled, nodesIn, podsOn } from "../evidence/packing.js";
import type { RequestsOf } from "../evidence/packing.js";
import { meanOver } from "../evidence/samples.js";
import type { Sample } from "../evidence/samples.js";
import { ofGroup } from "./proposal.js";
import type { Proposal } from "./proposal.js";

/** Returns the groups that a change can name and the autoscaler can scale. Those that `zones` makes share a name. */
export const scalableGroups = ({
  scenario,
  config,
  input,
}: Evidence): Map<string, [GroupSpec, ...GroupSpec[]]> =>
  groupBy(scenario.input ? config.groups.filter(({ min, max }) => min < max) : [], (each) =>
    changeNameOf(each, input),
  );

const fromZero =
  "A lab can always scale a group from zero. First make sure that your cloud can: on AWS that takes node-template tags for its labels and taints.";

/** Proposes for each group the minimum that its peak needed, and the least that keeps its zones. */
export function minimumProposals(evidence: Evidence, requestsOf: RequestsOf): Proposal[] {
  const { samples } = evidence;
  return [...scalableGroups(evidence)].flatMap(([name, members]) => {
    const [{ min, offerings }] = members;
    const need = (sample: Sample, id: string, requests = requestsOf): number =>
      Math.ceil(nodesFilled(nodesIn(sample, id), requests) - 1e-9);
    const peak = Math.max(...members.flatMap(({ id }) => samples.map((sample) => need(sample, id, asToday))));
    const isEverEmpty = samples.some((sample) =>
      members.every(({ id }) => podsOn(nodesIn(sample, id)).length === 0),
    );
    // No run shows what a zone is worth, so a group that always has pods keeps as many nodes as it has zones.
    const least = isEverEmpty ? 0 : new Set(offerings.map(({ place }) => zoneOf(place))).size;
    return [...new Set([Math.max(peak, least), least])]
      .filter((lower) => lower < min)
      .map((lower) => ({
        id: `${name}-min-${lower}`,
        kind: "minimums" as const,
        slot: `group ${name}`,
        title: `Lower the minimum of ${name} from ${min} to ${lower}`,
        evidence: `At their peak, its pods would fill ${plural(peak, "node")}.`,
        remark: lower === 0 ? fromZero : undefined,
        worth: meanOver(samples, (sample) =>
          sumOf(members, ({ id }) => {
            const spare = Math.max(0, min - Math.max(lower, need(sample, id)));
            return spare * (nodesIn(sample, id)[0]?.pricePerHour ?? 0);
          }),
        ),
        ...ofGroup(name, { min: lower }),
      }));
  });
}
