import { differenceFinder } from "../../../../autoscaler/similarity.js";
import type { ComparedNode } from "../../../../autoscaler/similarity.js";
import { compareText, groupBy } from "../../../../base/order.js";
import { plural, someOf } from "../../../../base/wording.js";
import type { Subject } from "../notes.js";
import type { Answers, ClusterState } from "./cluster-state.js";

const subjectOf = (name: string): Subject => ({ kind: "written group", name });

/** How many nodes each group has, and who scales it how far. */
export function askGroups({ groups, nodes }: ClusterState): Answers {
  const members = groupBy(
    nodes.filter(({ isTemplate }) => !isTemplate),
    ({ group }) => group,
  );
  return new Map(
    groups.flatMap(({ id, min, max, rival }) => {
      const size = members.get(id)?.length ?? 0;
      const limits = rival ? `scaled by ${rival}` : `from ${min} to ${max}`;
      return size + max > 0
        ? [[id, { subject: subjectOf(id), text: `has ${plural(size, "node")}, ${limits}` }]]
        : [];
    }),
  );
}

/** Which groups --balance-similar-node-groups would balance with each. It compares one node of every group. */
export function askBalancing({ groups, nodes, flags, comparison }: ClusterState): Answers {
  const differencesOf = differenceFinder(flags, comparison);
  // A template need not list a resource of which its nodes have none.
  const areSimilar = (a: ComparedNode, b: ComparedNode): boolean =>
    differencesOf(a, b).every((each) => "amounts" in each && !each.amounts.some(Boolean));
  const members = groupBy(
    nodes.toSorted((a, b) => compareText(a.id, b.id)),
    ({ group }) => group,
  );
  const samples = groups
    .flatMap(({ id, min, max }) => (min < max && members.get(id)?.[0]) || [])
    .sort((a, b) => compareText(a.group, b.group));
  return new Map(
    samples.map((sample) => {
      const similar = samples
        .filter((other) => other !== sample && areSimilar(sample, other))
        .map(({ group }) => group);
      const text = `is balanced with ${someOf(similar) || "no group"}`;
      return [sample.group, { subject: subjectOf(sample.group), text, detail: similar.join() }];
    }),
  );
}
