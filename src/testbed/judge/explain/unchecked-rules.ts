import { allOf } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { hasUnknownVolume } from "./volumes.js";

/** Returns the pod's hard rules that the scheduler applies and our inference does not, each as the words after "its". */
export function uncheckedRules(
  history: History,
  pod: PodLife,
): { code: string; text: string; fix: string }[] {
  const { shape } = pod;
  const rules = [
    hasUnknownVolume(history, pod)
      ? {
          code: "volume",
          text: "volume (if that is tied to a zone or a node)",
          fix: "Leave room for it on another node of that zone, or give it a volume that any zone can use.",
        }
      : shape.hasVolumeClaims && {
          code: "volume-limit",
          text: "volume (if the other nodes have as many as they can attach)",
          fix: "Use a type of node that can attach more volumes.",
        },
    shape.spreadKeys && {
      code: "spread",
      text: `topology spread over ${allOf(shape.spreadKeys)}`,
      fix: "If its pods may be spread less evenly, raise maxSkew or set whenUnsatisfiable: ScheduleAnyway.",
    },
    shape.affinityKeys && {
      code: "pod-affinity",
      text: `required pod affinity over ${allOf(shape.affinityKeys)}`,
      fix: "Make the affinity preferred.",
    },
    shape.hasHostPorts && {
      code: "host-port",
      text: "host port",
      fix: "Use a Service in place of the host port.",
    },
    shape.hasDeviceClaims && {
      code: "device",
      text: "device claim",
      fix: "Leave a device free on another node.",
    },
  ];
  return rules.filter((rule) => typeof rule === "object");
}
