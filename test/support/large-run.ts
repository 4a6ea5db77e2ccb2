import { keys } from "../../src/cloud/config/keys.js";
import { groupFacts, names, story } from "./events.js";
import { ended } from "./sweeps.js";

export const groups = names("pool-", 16);

/**
 * 48 nodes in 16 groups, at 3.6 an hour each, and 50 workloads of 3 pods. It is measured from 300 s to 1,500 s.
 * Six nodes are lost at 600 s, and their pods run again after `downFor`.
 */
export function largeRun({
  downFor = 120,
  spareUntil = 1500,
  failsAt = 0,
  stalls = false,
  ...options
}: any = {}) {
  const run = story({
    name: "large",
    groups: [...groups, "unused"].map((id) => groupFacts(id)),
    measureFrom: "steady",
    autoscalerFlags: ["--scan-interval=10s"],
    ...options,
  });
  const decide = (at, kind, group, message) =>
    run.emit(at, "decision", { channel: "log", kind, group, count: 3, reason: "r", message });
  const addPod = (at, id, index) => run.pod(at, id, { workload: `app-${index % 50}`, requests: { cpu: 1 } });
  const pods = names("default/p", 150);
  const nodeOf = (index) => `n${Math.floor(index / 3) % 47}`;
  run.emit(0, "step", { title: "warm-up", name: "warm-up", startsPhase: true });
  for (const workload of names("app-", 50)) run.emit(0, "wanted", { workload, count: 3 });
  pods.forEach((id, index) => addPod(1, id, index));
  for (const group of groups) decide(10, "scale-up", group, `${group} from 0 to 3 nodes`);
  names("n", 48).forEach((name, index) => run.node(70, name, { group: groups[index % 16] }));
  pods.forEach((id, index) => run.bind(71, id, nodeOf(index)));
  run.pod(72, "default/pinned", { workload: "app-49", requests: { cpu: 1 }, safeToEvict: "false" });
  run.bind(72, "default/pinned", "n47");
  run.emit(80, "note", {
    by: "autoscaler",
    subject: "node/n47",
    reason: "not-safe-to-evict",
    message: "pinned",
  });
  run.step(300, "steady");
  if (failsAt) {
    run.emit(failsAt, "step-end", {
      error: "timed out after 12 s: nodes is 48, not 1\n  Nodes by group: pool-0 3.",
    });
    run.emit(failsAt, "step", { title: "end", startsPhase: false });
    return ended(run, failsAt);
  }
  if (stalls) run.emit(400, "stall", { program: "scheduler", since: 340 });
  if (stalls) run.emit(410, "failed-call", { program: "autoscaler", message: "i/o timeout", since: 405 });
  const lost = names("n1", 6);
  for (const name of lost)
    run.emit(480, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} });
  for (const name of lost) run.emit(600, "node-gone", { name });
  const moved = pods.flatMap((id, index) => (lost.includes(nodeOf(index)) ? [{ id, index }] : []));
  for (const { id, index } of moved) {
    run.emit(640, "pod-ended", { id, how: "deleted" });
    addPod(640, `${id}-new`, index);
  }
  decide(645, "scale-up", "pool-3", "pool-3 from 3 to 9 nodes");
  decide(646, "backoff", "pool-5", "pool-5 is not used for a while");
  for (const name of lost) run.node(590 + downFor, `${name}-new`, { group: "pool-3" });
  for (const { id, index } of moved) run.bind(600 + downFor, `${id}-new`, `${nodeOf(index)}-new`);
  if (spareUntil < 1500) {
    run.emit(spareUntil, "pod-ended", { id: "default/pinned", how: "succeeded" });
    run.emit(spareUntil, "node-gone", { name: "n47" });
  }
  return ended(run, 1500);
}
