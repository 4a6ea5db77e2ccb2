import { History } from "../../src/testbed/judge/history/history.js";
import { resultOf } from "../../src/testbed/judge/result/result.js";

export const names = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + index);

export const groupFacts = (id, extra = {}) => ({
  id,
  min: 0,
  max: 100,
  labels: { pool: id },
  taints: [],
  allocatable: { cpu: 4, memory: 8 * 2 ** 30, pods: 110 },
  pricePerHour: 3.6,
  hasDevices: false,
  behaviour: {},
  ...extra,
});

/**
 * Writes a run's events by hand. Each call takes the time first, and `end` returns the result. A node's `place`, as
 * "TEMPLATE/ZONE", puts it in a zone.
 */
export function story({ groups = [groupFacts("web")], ...run }: any = {}) {
  const history = new History();
  const events: any[] = [];
  const emit = (at, type, fields = {}) => {
    events.push({ type, at, ...fields });
    history.apply(events.at(-1));
  };
  emit(0, "run", {
    ...history.run,
    name: "story",
    hasAutoscaler: true,
    versions: { kwok: "1" },
    partitions: ["a"],
    ...run,
  });
  emit(0, "groups", { groups });
  return {
    history,
    events,
    emit,
    step(at, name, direction?) {
      emit(at, "step-end");
      emit(at, "step", { title: name, name, startsPhase: true });
      if (direction) emit(at, "load", { direction });
    },
    node(
      at,
      name,
      { group = "web", isReady = true, taints = [], marks = {}, place = undefined as any } = {},
    ) {
      emit(at, "node", { name, group, place, pricePerHour: 3.6, allocatable: groupFacts("").allocatable });
      emit(at, "node-state", { name, isReady, taints, marks });
    },
    /** As the autoscaler does before it drains or deletes a node. */
    doom(at, name) {
      emit(at, "node-state", { name, isReady: true, taints: ["ToBeDeletedByClusterAutoscaler"], marks: {} });
    },
    pod(at, id, { workload = "app", runsFor = undefined as number | undefined, ...shape } = {}) {
      emit(at, "shape", {
        id: events.length,
        shape: { requests: { cpu: 2, memory: 2 ** 30 }, controller: "ReplicaSet", ...shape },
      });
      emit(at, "pod", { id, shape: events.length - 1, workload, runsFor });
    },
    bind(at, id, node) {
      emit(at, "pod-bound", { id, node });
      emit(at, "pod-running", { id });
    },
    end(at) {
      emit(at, "step-end");
      emit(at, "end");
      return resultOf(history);
    },
  };
}
