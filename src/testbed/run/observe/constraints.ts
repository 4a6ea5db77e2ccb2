import type { V1DaemonSet, V1PodDisruptionBudget } from "@kubernetes/client-node";
import { mirror } from "../../../kube/mirror.js";
import type { Named } from "../../../kube/model.js";
import type { Pod } from "../../../kube/pod.js";
import { shapeOf } from "./pod-shape.js";
import type { Recorder } from "./recorder.js";

export async function observeBudgets({ client, emit, signal }: Recorder): Promise<void> {
  await mirror<Named<V1PodDisruptionBudget>, string>(client, {
    path: "/apis/policy/v1/poddisruptionbudgets",
    signal,
    // A budget without a selector matches no pod.
    keep: ({ spec, status }) =>
      spec?.selector && JSON.stringify({ ...spec.selector, allowed: status?.disruptionsAllowed ?? 0 }),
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
