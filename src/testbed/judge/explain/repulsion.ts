import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { holds } from "../../../kube/selector.js";
import type { PodShape } from "../../record/events.js";
import { entryOf } from "../history/tallies.js";
import type { PodLife } from "../history/tally.js";

type Term = NonNullable<PodShape["antiAffinity"]>[number];
type Alike = [PodLife, ...PodLife[]];

/** Pods with which another may not share a value of `topologyKey`. `owner` is the one of them whose rule that is, if it is not the other's own. */
export interface Clash {
  topologyKey: string;
  pods: Alike;
  owner?: string;
}

export const namespaceOf = ({ id }: PodLife): string => id.split("/")[0] ?? "";

const repels = ({ selector, namespaces }: Term, pod: PodLife): boolean =>
  (!namespaces || namespaces.includes(namespaceOf(pod))) &&
  selector.every((each) => holds(each, pod.shape.labels ?? {}));

// Pods and terms are indexed by label, or each workload would be tried against every other.
const anyLabel = "";
const labelsOf = ({ shape }: PodLife): string[] => [
  anyLabel,
  ...Object.entries(shape.labels ?? {}).map((pair) => pair.join("=")),
];

/** Returns what finds the pods that required anti-affinity keeps a pod from, in both directions. */
export function createClashFinder(residents: PodLife[]): (pod: PodLife) => Clash[] {
  const kinds = [...groupBy(residents, ({ shape }) => shape).values()].flatMap((alike) => [
    ...groupBy(alike, namespaceOf).values(),
  ]);
  const kindsByLabel = new Map<string, Alike[]>();
  for (const pods of kinds)
    for (const label of labelsOf(pods[0])) entryOf(kindsByLabel, label, () => []).push(pods);

  /** Every pod that the term matches has one of these. */
  function rarestLabels({ selector }: Term): string[] {
    const sizeOf = (labels: string[]): number =>
      sumOf(labels, (label) => kindsByLabel.get(label)?.length ?? 0);
    const choices = selector
      .filter(({ operator }) => operator === "In")
      .map(({ key, values = [] }) => values.map((value) => `${key}=${value}`));
    return choices.sort((a, b) => sizeOf(a) - sizeOf(b))[0] ?? [anyLabel];
  }
  const termsByLabel = new Map<string, { term: Term; pods: Alike }[]>();
  for (const pods of kinds)
    for (const term of pods[0].shape.antiAffinity ?? [])
      for (const label of rarestLabels(term)) entryOf(termsByLabel, label, () => []).push({ term, pods });

  return (pod) => [
    ...(pod.shape.antiAffinity ?? []).flatMap((term) =>
      rarestLabels(term)
        .flatMap((label) => kindsByLabel.get(label) ?? [])
        .filter(([other]) => repels(term, other))
        .map((pods) => ({ topologyKey: term.topologyKey, pods })),
    ),
    ...labelsOf(pod)
      .flatMap((label) => termsByLabel.get(label) ?? [])
      .filter(({ term }) => repels(term, pod))
      .map(({ term, pods }) => ({ topologyKey: term.topologyKey, pods, owner: pods[0].id })),
  ];
}
