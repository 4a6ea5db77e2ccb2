import { secondsFailing } from "../../../autoscaler/activity.js";
import { formatTime } from "../../../base/wording.js";
import type { Config } from "../../../cloud/config/config.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { controllerOf } from "../../../kube/pod.js";
import type { Pod } from "../../../kube/pod.js";
import { History } from "../../judge/history/history.js";
import type { Emit, RunEvent } from "../../record/events.js";
import { Clock } from "../clock/clock.js";
import { groupFacts } from "./group-facts.js";
import { observe } from "./observer.js";
import type { Setting } from "./setting.js";

/** Stands at 0, so the past has negative times. */
class Moment extends Clock {
  private readonly atMs = Date.now();

  override time(wallMs = this.atMs): number {
    return Math.min(0, (wallMs - this.atMs) / 1000);
  }
}

/** A Deployment's pods go by its name, and not by their ReplicaSet's. */
function workloadOf(pod: Pod): string {
  const { namespace, name, labels } = pod.metadata;
  const [owner, suffix] = [controllerOf(pod)?.name ?? name, `-${labels?.["pod-template-hash"]}`];
  return `${namespace}/${owner.endsWith(suffix) ? owner.slice(0, -suffix.length) : owner}`;
}

/** A live cluster as the history of a run that has only just begun, so that it is explained by the same code. */
export async function snapshot(client: DirectClient, setting: Setting, config: Config): Promise<History> {
  const history = new History();
  const emit: Emit = (event) => history.apply({ ...event, at: event.at ?? 0 } as RunEvent);
  const done = new AbortController();
  const { versions, hasAutoscaler, autoscalerFlags, autoscalerDefaults } = setting;
  emit({
    ...history.run,
    startedAt: new Date().toISOString(),
    versions,
    hasAutoscaler,
    autoscalerFlags,
    autoscalerDefaults,
    hasLog: setting.logFile !== undefined,
    partitions: config.settings.partitions,
  });
  emit({ type: "groups", groups: groupFacts(config, setting.owner) });
  await observe({ client, emit, clock: new Moment(), signal: done.signal }, setting, {
    withPast: true,
    workloadOf,
  }).finally(() => done.abort());
  // One reading of a counter cannot tell whether it still grows.
  const metrics = await setting.scrape.autoscaler?.(AbortSignal.timeout(10_000)).catch(() => "");
  const seconds = secondsFailing(metrics ?? "");
  if (seconds > 2 * history.tuning.flags.seconds("scan-interval")) {
    const message = `none has got through for ${formatTime(seconds)}`;
    emit({ type: "note", by: "autoscaler", subject: "cluster", reason: "loop-error", message });
  }
  return history;
}
