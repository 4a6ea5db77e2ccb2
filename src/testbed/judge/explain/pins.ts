import { allOf, plural } from "../../../base/wording.js";
import { namesZone } from "../../../cloud/config/zones.js";
import type { StringMap } from "../../../kube/node.js";
import { holds } from "../../../kube/selector.js";
import type { PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { placeMisfits } from "./fit.js";
import { liveNodes } from "./growth.js";
import { labelsOf } from "./node-labels.js";
import { namespaceOf } from "./repulsion.js";
import { describeVolume, isOnOneNode, reaches, tiedVolumesOf } from "./volumes.js";
import type { TiedVolume } from "./volumes.js";

export const pinCodes = new Set(["volume-zone", "spread-zone"]);

/** What confines a waiting pod to some zones, beyond what its own spec selects. */
export interface Pin {
  code: string;
  text: string;
  /** Returns what keeps the pod off a node with these labels, and what helps if that holds for every group. */
  misfitOn(labels: StringMap): { text: string; fix: string } | undefined;
}

type Spread = NonNullable<PodShape["spreads"]>[number];

/** Works out the scheduler's rule for a new node. It gives no pin if a node's labels are not known. */
function spreadPin(history: History, pod: PodLife, spread: Spread): Pin | undefined {
  const { topologyKey, maxSkew, minDomains = 1, selector } = spread;
  const isSelected = (labels: StringMap): boolean =>
    topologyKey in labels &&
    placeMisfits(pod.shape, { labels, taints: [] }, history.run.partitions, () => true).length === 0;
  const isCounted = (other: PodLife): boolean =>
    other.endedAt === undefined &&
    namespaceOf(other) === namespaceOf(pod) &&
    selector.every((each) => holds(each, other.shape.labels ?? {}));
  const counts = new Map<string, number>();
  for (const node of liveNodes(history)) {
    const labels = labelsOf(history, node);
    if (!labels) return undefined;
    const domain = labels[topologyKey] ?? "";
    if (isSelected(labels))
      counts.set(domain, (counts.get(domain) ?? 0) + [...node.pods].filter(isCounted).length);
  }
  function isOpen(domain: string): boolean {
    const own = counts.get(domain) ?? 0;
    const least =
      counts.size + Number(!counts.has(domain)) < minDomains ? 0 : Math.min(own, ...counts.values());
    return own + Number(isCounted(pod)) - least <= maxSkew;
  }
  const offered = [...history.cluster.groups.values()]
    .flatMap((group): { labels: StringMap }[] => group.offerings ?? [group])
    .flatMap(({ labels }) => (isSelected(labels) ? (labels[topologyKey] ?? []) : []));
  const open = [...new Set([...counts.keys(), ...offered])].filter(isOpen).sort();
  const word = namesZone.test(topologyKey) ? "zone" : topologyKey;
  const text =
    open.length > 0
      ? `its topology spread lets it run only in ${word} ${allOf(open, "disjunction")}`
      : counts.size > 0
        ? `its topology spread has minDomains ${minDomains}, and its nodes are in only ${plural(counts.size, word)}`
        : `its topology spread needs nodes with the label ${topologyKey}`;
  const fix =
    "Add a group there. Or, if its pods may be spread less evenly, set whenUnsatisfiable: ScheduleAnyway.";
  return {
    code: "spread-zone",
    text,
    misfitOn: (labels) =>
      topologyKey in labels && isOpen(labels[topologyKey] ?? "") ? undefined : { text, fix },
  };
}

function volumePin(volume: TiedVolume): Pin {
  const text = describeVolume(volume);
  const requirements = volume.terms.flatMap(({ matchExpressions = [] }) => matchExpressions);
  function misfitOn(labels: StringMap): ReturnType<Pin["misfitOn"]> {
    if (reaches(volume, labels)) return undefined;
    if (isOnOneNode(volume))
      return {
        text,
        fix: "No new node would help: make room on that node, or restore the data to a new claim.",
      };
    // A CSI driver's own label for the zone is often missing from a template.
    const lacked = requirements.find(({ key, operator }) => operator === "In" && !(key in labels));
    return lacked
      ? {
          text: `${text} by the label ${lacked.key}, which the group lacks`,
          fix: "Add that label to the template of each group, with the group's own zone.",
        }
      : { text, fix: "Add a group there." };
  }
  return { code: "volume-zone", text, misfitOn };
}

export const pinsOf = (history: History, pod: PodLife): Pin[] => [
  ...tiedVolumesOf(history, pod).map(volumePin),
  // Where the other pods were is not known for a wait that is over.
  ...(pod.endedAt === undefined ? (pod.shape.spreads ?? []) : []).flatMap(
    (spread) => spreadPin(history, pod, spread) ?? [],
  ),
];
