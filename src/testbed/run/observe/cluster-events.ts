import type { CoreV1Event } from "@kubernetes/client-node";
import { understand } from "../../../autoscaler/words.js";
import { mirror } from "../../../kube/mirror.js";
import type { Named } from "../../../kube/model.js";
import { keyOf } from "../../../kube/watch.js";
import { trackGaps } from "./recorder.js";
import type { Recorder } from "./recorder.js";
import { isSimulated } from "./simulated-faults.js";

type KubeEvent = Named<CoreV1Event> & { involvedObject: { kind: string; name: string } };

/** Follows the autoscaler's Events, and those of controllers that cannot make their pods. With `withPast`, earlier ones count too. */
export async function observeEvents(
  recorder: Recorder,
  options: { withPast: boolean; slowedCalls?: ReadonlySet<string> },
): Promise<void> {
  const { client, emit, clock, signal } = recorder;
  const watch = trackGaps(recorder, "events");
  const follow = async (
    fieldSelector: string,
    handle: (event: KubeEvent, at: number | undefined) => void,
  ): Promise<void> => {
    const counts = new Map<string, number>();
    let isListed = false;
    await mirror<KubeEvent, true>(client, {
      ...(fieldSelector.startsWith("source") ? watch : { signal }),
      path: "/api/v1/events",
      query: { fieldSelector },
      keep(event) {
        const key = keyOf(event.metadata);
        const count = event.count ?? 1;
        if (counts.get(key) !== count && (isListed || options.withPast))
          handle(
            event,
            isListed
              ? watch.backdate(event.lastTimestamp)
              : clock.time(Date.parse(event.lastTimestamp ?? "") || undefined),
          );
        counts.set(key, count);
        return true;
      },
      onChange: (isThere, _, key) => isThere ?? counts.delete(key),
    });
    isListed = true;
  };

  await follow("source=cluster-autoscaler", ({ involvedObject, type, message: whole = "" }, at) => {
    const subject =
      involvedObject.kind === "ConfigMap"
        ? undefined
        : `${involvedObject.kind.toLowerCase()}/${keyOf(involvedObject)}`;
    const message = whole.replace("(combined from similar events): ", "");
    for (const said of understand({ message, fields: {}, isError: type === "Warning" }, "event", subject))
      emit(
        said.type === "autoscaler-error"
          ? { ...said, at, isAskedFor: isSimulated(message, Boolean(options.slowedCalls?.size)) }
          : { ...said, at },
      );
  });
  await follow("reason=FailedCreate", ({ involvedObject: { kind, name }, message = "" }, at) =>
    emit({
      type: "note",
      at,
      by: "controller",
      subject: "cluster",
      reason: "FailedCreate",
      message: `${kind} ${name}: ${message}`,
    }),
  );
}
