import { keys } from "../../../cloud/config/keys.js";
import { mirror } from "../../../kube/mirror.js";
import { conditionOf, controllerOf } from "../../../kube/pod.js";
import type { Pod } from "../../../kube/pod.js";
import { keyOf } from "../../../kube/watch.js";
import type { EventOf } from "../../record/events.js";
import { claimsOf, shapeOf } from "./pod-shape.js";
import { trackGaps } from "./recorder.js";
import type { Recorder } from "./recorder.js";

function endOf(pod: Pod): EventOf<"pod-ended">["how"] | undefined {
  const disruption = conditionOf(pod, "DisruptionTarget");
  if (disruption?.status === "True" && disruption.reason === "EvictionByEvictionAPI") return "evicted";
  if (disruption?.status === "True" && disruption.reason === "PreemptionByScheduler") return "preempted";
  if (pod.status?.phase === "Succeeded") return "succeeded";
  if (pod.status?.phase === "Failed") return "failed";
  return pod.metadata.deletionTimestamp ? "deleted" : undefined;
}

interface Seen {
  uid: string | undefined;
  controllerUid: string | undefined;
  isBound: boolean;
  isRunning: boolean;
  isEnded: boolean;
  isStopping?: boolean;
  verdict?: string;
  nominated?: string;
}

export interface PodListeners {
  /** Names the workload of a pod that is the run's. */
  workloadOf(pod: Pod): string | undefined;
  /** Returns how many seconds a pod or its whole Job works at most, if that work comes only once. */
  runsFor?(pod: Pod): number | undefined;
  /** Is called just before the pod's first event. */
  onNew?(pod: Pod): void;
  /** Is called with each state of a pod that has no node. */
  onUnscheduled?(pod: Pod): void;
  /** Is called just before the event of the pod's end. */
  onEnd?(id: string, uid: string, how: EventOf<"pod-ended">["how"]): void;
  /** Is called just after that event, with its time, if the pod has succeeded. */
  onSuccess?(controllerUid: string, at: number): void;
}

/** Follows every pod. */
export async function observePods(recorder: Recorder, listeners: PodListeners): Promise<void> {
  const { emit, clock } = recorder;
  const watch = trackGaps(recorder, "pods");
  const shapes = new Map<string, number>();
  const seen = new Map<string, Seen>();

  function shapeId(pod: Pod): number {
    const shape = shapeOf(pod);
    const text = JSON.stringify(shape);
    const id = shapes.get(text) ?? shapes.size;
    if (id === shapes.size) emit({ type: "shape", id, shape });
    shapes.set(text, id);
    return id;
  }

  function end(id: string, how: EventOf<"pod-ended">["how"], isStopping?: true): void {
    const state = seen.get(id);
    if (!state || state.isEnded) return;
    Object.assign(state, { isEnded: true, isStopping });
    listeners.onEnd?.(id, state.uid ?? "", how);
    const at = clock.time();
    emit({ type: "pod-ended", at, id, how, isStopping });
    if (how === "succeeded" && state.controllerUid) listeners.onSuccess?.(state.controllerUid, at);
  }

  function forget(id: string): void {
    end(id, "deleted");
    if (seen.get(id)?.isStopping) emit({ type: "pod-gone", id });
    seen.delete(id);
  }

  function update(pod: Pod): true {
    const { metadata, spec, status } = pod;
    const id = keyOf(metadata);
    const scheduled = conditionOf(pod, "PodScheduled");
    let state = seen.get(id);
    let boundAt = watch.backdate(scheduled?.lastTransitionTime);
    if (!state || state.uid !== metadata.uid) {
      forget(id);
      seen.set(
        id,
        (state = {
          uid: metadata.uid,
          controllerUid: controllerOf(pod)?.uid,
          isBound: false,
          isRunning: false,
          isEnded: false,
        }),
      );
      const bornMs = Date.parse(metadata.creationTimestamp ?? "");
      let since = clock.time() === 0 ? clock.time(bornMs) : watch.backdate(metadata.creationTimestamp);
      if (spec.nodeName) {
        // We did not see it wait, but its timestamps say for how long.
        const boundMs = Date.parse(scheduled?.lastTransitionTime ?? "") || bornMs;
        boundAt = clock.time() === 0 ? clock.time(boundMs) : (boundAt ?? clock.time());
        since = boundAt - (clock.time(boundMs) - clock.time(bornMs));
      }
      listeners.onNew?.(pod);
      emit({
        type: "pod",
        id,
        shape: shapeId(pod),
        workload: listeners.workloadOf(pod),
        since,
        runsFor: listeners.runsFor?.(pod),
        claims: claimsOf(pod),
      });
    }
    if (spec.nodeName && !state.isBound) emit({ type: "pod-bound", id, node: spec.nodeName, since: boundAt });
    if (status?.phase === "Running" && !state.isRunning) emit({ type: "pod-running", id });
    state.isBound = Boolean(spec.nodeName);
    state.isRunning ||= status?.phase === "Running";
    // The counts of nodes in the scheduler's message change all the time, and are no news.
    const verdict = spec.nodeName
      ? undefined
      : scheduled?.message?.split(/ (?:no new claims|preemption:)/)[0];
    if (verdict && verdict.replace(/\d+/g, "") !== state.verdict) {
      state.verdict = verdict.replace(/\d+/g, "");
      emit({
        type: "note",
        at:
          clock.time() === 0
            ? clock.time(Date.parse(scheduled?.lastTransitionTime ?? "") || undefined)
            : undefined,
        by: "scheduler",
        subject: `pod/${id}`,
        reason: scheduled?.reason ?? "",
        message: verdict,
      });
    }
    const nominated = status?.nominatedNodeName || undefined;
    if (!spec.nodeName && nominated !== state.nominated) emit({ type: "pod-nominated", id, node: nominated });
    state.nominated = nominated;
    if (!spec.nodeName) listeners.onUnscheduled?.(pod);
    const how = endOf(pod);
    const isSlowToStop = status?.phase === "Running" && metadata.annotations?.[keys.stopsIn] !== undefined;
    if (how) end(id, how, isSlowToStop || undefined);
    return true;
  }

  await mirror<Pod, true>(recorder.client, {
    ...watch,
    path: "/api/v1/pods",
    keep: update,
    onChange: (isThere, _, id) => isThere ?? forget(id),
  });
}
