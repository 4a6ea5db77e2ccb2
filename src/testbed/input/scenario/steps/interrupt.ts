import { z } from "zod";
import { durationMs } from "../../../../base/duration.js";
import { inParallel } from "../../../../base/in-parallel.js";
import { strict } from "../../../../base/schema.js";
import { waitFor } from "../../../../base/wait-for.js";
import { keys } from "../../../../cloud/config/keys.js";
import { serialOf } from "../../../../cloud/fleet/instance.js";
import { diceFor } from "../../../../cloud/fleet/random.js";
import { createNodeWriter } from "../../../../cloud/state/node-writer.js";
import { hasStatus, isTransient } from "../../../../kube/api-error.js";
import { retrying } from "../../../../kube/retry.js";
import { liveNodes } from "../../../judge/explain/group.js";
import { defineStep } from "../step.js";

const shareHint = "write a number above 0 and up to 1, such as 0.5 for half";
const notice = { key: keys.noticeTaint, value: "scenario", effect: "NoSchedule" };

export const interrupt = defineStep({
  schema: strict({
    group: z.string().optional(),
    zone: z.string().optional(),
    share: z.number(shareHint).gt(0, shareHint).max(1, shareHint).default(1),
    notice: durationMs
      .prefault("2m")
      .describe("how long the nodes carry the taint first; the step lasts that long"),
  }).refine(({ group, zone }) => (group ?? zone) !== undefined, "name a group, a zone, or both"),
  resolve({ group, zone, share, notice: noticeMs }) {
    const place = [group, zone && `zone ${zone}`].filter(Boolean).join(" in ");
    return {
      title: `interrupt ${share === 1 ? "all" : `${Number((share * 100).toPrecision(3))}%`} of ${place}`,
      seconds: noticeMs / 1000,
      groups: group === undefined ? [] : [group],
      zones: zone === undefined ? [] : [zone],
      async perform({ history, target, clock, emit, signal }) {
        const at = clock.time();
        const zoneOf = (id: string): string | undefined => history.census.groups.get(id)?.labels[keys.zone];
        const candidates = liveNodes(history).flatMap(({ name, group: id, wasInterrupted }) =>
          id !== undefined && !wasInterrupted && id === (group ?? id) && zoneOf(id) === (zone ?? zoneOf(id))
            ? [
                {
                  name,
                  roll: diceFor(
                    history.run.seed,
                    id,
                    serialOf(name),
                  )(`interrupt ${history.steps.length} ${history.faults.length}`),
                },
              ]
            : [],
        );
        if (candidates.length === 0) throw new Error(`${place} has no node to interrupt`);
        const names = candidates
          .sort((a, b) => a.roll - b.roll)
          .slice(0, Math.max(1, Math.round(share * candidates.length)))
          .map(({ name }) => name);
        const writer = createNodeWriter(target.client, target.setting.owner);
        const shouldRetry = (error: unknown): boolean => isTransient(error) || hasStatus(error, 409);
        emit({ type: "fault", label: `interrupt ${place}` });
        await inParallel(
          names,
          (name) =>
            retrying(
              () =>
                writer.changeTaints(name, (taints) => [
                  ...taints.filter(({ key }) => key !== notice.key),
                  notice,
                ]),
              { shouldRetry },
            ),
          signal,
        );
        await clock.sleepUntil(at + noticeMs / 1000, signal);
        await inParallel(names, (name) => retrying(() => writer.delete(name, undefined)), signal);
        // The next step must not go by a sight of the cluster in which they are still there.
        await waitFor(() => names.every((name) => history.census.nodes.get(name)?.goneAt !== undefined), {
          timeoutMs: 60_000,
          everyMs: 10,
          signal,
          onTimeout: () => "the interrupted nodes are still there after a minute; look at their finalizers",
        });
      },
    };
  },
});
