import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { History } from "../dist/testbed/judge/history/history.js";
import { callAlone, inScratch } from "./alone.js";
import { row } from "./table.js";

/** A pod a second, ten to a node. Each node lives for 1,000 s, and goes with its pods. */
function* events(pods) {
  yield { ...new History().run, hasAutoscaler: true, versions: { kwok: "bench" } };
  yield { type: "step", at: 0, title: "load", startsPhase: true };
  yield { type: "shape", at: 0, id: 0, shape: { requests: { cpu: 0.25 }, controller: "ReplicaSet" } };
  const nodeOf = (pod) => `node-${Math.floor(pod / 10)}`;
  for (let at = 0; at < pods; at++) {
    const [id, name, group] = [`default/pod-${at}`, nodeOf(at), `group-${Math.floor(at / 10) % 10}`];
    yield { type: "pod", at, id, shape: 0, workload: `app-${at % 50}` };
    if (at % 10 === 0) {
      yield {
        type: "decision",
        at,
        channel: "log",
        kind: "scale-up",
        reason: "ScaledUpGroup",
        message: `${group} grew`,
        group,
        count: 1,
      };
      yield { type: "node", at, name, group, pricePerHour: 0.2, allocatable: { cpu: 4 } };
      yield { type: "node-state", at, name, isReady: true, taints: [], marks: {} };
    }
    yield { type: "pod-bound", at: at + 0.5, id, node: name };
    yield { type: "pod-running", at: at + 0.5, id };
    if (at >= 1000) yield { type: "pod-ended", at: at + 0.5, id: `default/pod-${at - 1000}`, how: "deleted" };
    if (at >= 1000 && at % 10 === 9) yield { type: "node-gone", at: at + 0.5, name: nodeOf(at - 1000) };
  }
  yield { type: "step-end", at: pods };
  yield { type: "end", at: pods };
}

export async function report() {
  const measure = (pods) =>
    inScratch(async (out) => {
      await writeFile(
        join(out, "events.jsonl"),
        Array.from(events(pods), (event) => JSON.stringify(event)).join("\n"),
      );
      return {
        ...(await callAlone("rebuildReport", out)),
        bytes: (await stat(join(out, "report.html"))).size,
      };
    });
  const [small, large] = [await measure(10_000), await measure(100_000)];
  return [
    row("The result of 100,000 pods' events; ten times a tenth", "s", large.seconds, 10 * small.seconds, {
      atMost: 1.2,
    }),
    row("Its peak memory; that of a tenth", "MB", large.megabytes, small.megabytes, { atMost: 10 }),
    row("Its report.html; the limit", "MB", large.bytes / 1e6, 5, { atMost: 1 }),
  ];
}
