import { allOf, someOf } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import { namesZone } from "../../../cloud/config/zones.js";
import type { StringMap } from "../../../kube/node.js";
import { holds } from "../../../kube/selector.js";
import type { EventOf } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { labelsOf } from "./node-labels.js";

/** A volume that only some nodes can use. */
export type TiedVolume = Required<Pick<EventOf<"volume">, "claim" | "terms">>;

export const reaches = ({ terms }: TiedVolume, labels: StringMap): boolean =>
  terms.some(({ matchExpressions = [] }) => matchExpressions.every((each) => holds(each, labels)));

/** A volume that seems not to reach the pod's own node goes by a label that we do not know, and is taken as unknown. */
function knownVolumesOf(history: History, { claims = [], node }: PodLife): TiedVolume[] {
  const labels = node && { ...labelsOf(history, node), [keys.hostname]: node.name };
  return claims.flatMap((claim) => {
    const terms = history.cluster.volumes.get(claim);
    return terms && (terms.length === 0 || !labels || reaches({ claim, terms }, labels))
      ? { claim, terms }
      : [];
  });
}

export const tiedVolumesOf = (history: History, pod: PodLife): TiedVolume[] =>
  knownVolumesOf(history, pod).filter(({ terms }) => terms.length > 0);

/** Whether the pod has a volume of which the run does not know where it can be used. */
export const hasUnknownVolume = (history: History, pod: PodLife): boolean =>
  pod.shape.hasVolumeClaims === true && knownVolumesOf(history, pod).length !== pod.claims?.length;

export const isOnOneNode = ({ terms }: TiedVolume): boolean =>
  terms.every(({ matchExpressions = [] }) => matchExpressions.some(({ key }) => key === keys.hostname));

/** Returns text such as "its volume shop/data is in zone c". */
export function describeVolume({ claim, terms }: TiedVolume): string {
  const requirements = terms.flatMap(({ matchExpressions = [] }) => matchExpressions);
  const valuesOf = (isWanted: (key: string) => boolean): string =>
    allOf(
      [
        ...new Set(
          requirements.flatMap(({ key, operator, values = [] }) =>
            operator === "In" && isWanted(key) ? values : [],
          ),
        ),
      ],
      "disjunction",
    );
  const node = valuesOf((key) => key === keys.hostname);
  const zone = valuesOf((key) => namesZone.test(key));
  if (node) return `its volume ${claim} is on the node ${node}`;
  if (zone) return `its volume ${claim} is in zone ${zone}`;
  return `its volume ${claim} can be used only on nodes with a matching label ${someOf([...new Set(requirements.map(({ key }) => key))])}`;
}
