import { mirror } from "../../../kube/mirror.js";
import type { Metadata } from "../../../kube/node.js";
import type { Pod } from "../../../kube/pod.js";
import type { LabelSelector } from "../../../kube/selector.js";
import { shapeOf } from "./pod-shape.js";
import type { Sight } from "./sight.js";

interface Budget {
  metadata: Metadata;
  spec?: { selector?: LabelSelector };
  status?: { disruptionsAllowed?: number };
}

export async function observeBudgets({ client, emit, signal }: Sight): Promise<void> {
  await mirror<Budget, string>(client, {
    path: "/apis/policy/v1/poddisruptionbudgets",
    signal,
    // One without a selector matches no pod.
    keep: ({ spec, status }) =>
      spec?.selector && JSON.stringify({ ...spec.selector, allowed: status?.disruptionsAllowed ?? 0 }),
    onChange: (text, _, id) =>
      emit({ type: "budget", id, allowed: null, ...(JSON.parse(text ?? "{}") as object) }),
  });
}

/** Their pods take room on every new node, also in a group that has none yet. */
export async function observeDaemonSets({ client, emit, signal }: Sight): Promise<void> {
  await mirror<{ metadata: Metadata; spec: { template: Pod } }, string>(client, {
    path: "/apis/apps/v1/daemonsets",
    signal,
    keep: ({ metadata, spec }) => JSON.stringify({ shape: shapeOf({ ...spec.template, metadata }) }),
    onChange: (text, _, id) => emit({ type: "daemon-set", id, ...(JSON.parse(text ?? "{}") as object) }),
  });
}
