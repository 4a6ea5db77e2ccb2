import type { V1DaemonSet, V1PersistentVolume, V1PodDisruptionBudget } from "@kubernetes/client-node";
import { keys } from "../../../cloud/config/keys.js";
import { zoneIn } from "../../../cloud/config/zones.js";
import { mirror } from "../../../kube/mirror.js";
import type { Named } from "../../../kube/model.js";
import type { Pod } from "../../../kube/pod.js";
import type { EventOf } from "../../record/events.js";
import { shapeOf } from "./pod-shape.js";
import type { Recorder } from "./recorder.js";

function whySpent({
  status,
}: Named<V1PodDisruptionBudget>): Pick<EventOf<"budget">, "unready" | "isTight" | "error"> {
  const {
    disruptionsAllowed = 0,
    expectedPods = 0,
    desiredHealthy = 0,
    currentHealthy = 0,
    conditions,
  } = status ?? {};
  if (disruptionsAllowed > 0) return {};
  return {
    unready: Math.max(0, expectedPods - currentHealthy) || undefined,
    isTight: expectedPods <= desiredHealthy,
    error: conditions?.find(({ reason }) => reason === "SyncFailed")?.message,
  };
}

export async function observeBudgets({ client, emit, signal }: Recorder): Promise<void> {
  await mirror<Named<V1PodDisruptionBudget>, string>(client, {
    path: "/apis/policy/v1/poddisruptionbudgets",
    signal,
    // A budget without a selector matches no pod.
    keep: (budget) =>
      budget.spec?.selector &&
      JSON.stringify({
        ...budget.spec.selector,
        allowed: budget.status?.disruptionsAllowed ?? 0,
        ...whySpent(budget),
      }),
    onChange: (text, _, id) =>
      emit({ type: "budget", id, allowed: null, ...(JSON.parse(text ?? "{}") as object) }),
  });
}

/** The pods of DaemonSets take room on every new node, also in a group that has none yet. */
export async function observeDaemonSets({ client, emit, signal }: Recorder): Promise<void> {
  await mirror<Named<V1DaemonSet> & { spec: { template: Pod } }, string>(client, {
    path: "/apis/apps/v1/daemonsets",
    signal,
    keep: ({ metadata, spec }) => JSON.stringify({ shape: shapeOf({ ...spec.template, metadata }) }),
    onChange: (text, _, id) => emit({ type: "daemon-set", id, ...(JSON.parse(text ?? "{}") as object) }),
  });
}

/** The scheduler heeds a volume's zone label too, in which "__" joins several zones. */
function termsOf({ metadata, spec }: Named<V1PersistentVolume>): EventOf<"volume">["terms"] {
  const zones = zoneIn(metadata.labels)?.split("__");
  const byLabel = zones ? [{ matchExpressions: [{ key: keys.zone, operator: "In", values: zones }] }] : [];
  return spec?.nodeAffinity?.required?.nodeSelectorTerms ?? byLabel;
}

export async function observeVolumes({ client, emit, signal }: Recorder): Promise<void> {
  const parse = (text: string): Pick<EventOf<"volume">, "claim" | "terms"> =>
    JSON.parse(text) as EventOf<"volume">;
  await mirror<Named<V1PersistentVolume>, string>(client, {
    path: "/api/v1/persistentvolumes",
    signal,
    keep(volume) {
      const { namespace, name } = volume.spec?.claimRef ?? {};
      return volume.status?.phase === "Bound"
        ? JSON.stringify({ claim: `${namespace}/${name}`, terms: termsOf(volume) })
        : undefined;
    },
    onChange(now, before) {
      if (now) emit({ type: "volume", ...parse(now) });
      else if (before) emit({ type: "volume", claim: parse(before).claim });
    },
  });
}
