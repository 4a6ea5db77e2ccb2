import { diceFor, drawMs } from "../../../cloud/fleet/random.js";
import { orMissing } from "../../../kube/api-error.js";
import { mergePatch, metadataOnly, path } from "../../../kube/client.js";
import type { KubeClient } from "../../../kube/client.js";
import type { Pod } from "../../../kube/pod.js";
import { retrying } from "../../../kube/retry.js";
import { annotationsFor, readPodTimes } from "../../input/workload/pod-times.js";
import type { PodTimes } from "../../input/workload/pod-times.js";

/**
 * Returns a function that replaces each range among a new pod's times by a draw from the seed. kwok would draw from the
 * pod's uid, which differs between the variants of one seed. Here a workload's nth pod has the same times in all of them.
 */
export function createPodDice(
  client: KubeClient,
  seed: number,
): (pod: Pod, workload: string) => Promise<void> {
  const counts = new Map<string, number>();
  return async ({ metadata: { namespace = "", name, annotations = {} } }, workload) => {
    if (
      !Object.entries(annotations).some(
        ([key, text]) => key.startsWith("kwok-grpc-provider/") && text.includes("{"),
      )
    )
      return;
    const serial = (counts.get(workload) ?? 0) + 1;
    counts.set(workload, serial);
    const dice = diceFor(seed, `pods of ${workload}`, serial);
    const drawn: PodTimes = Object.fromEntries(
      Object.entries(readPodTimes(annotations, name)).flatMap(([time, delay]) =>
        typeof delay === "object" ? [[time, drawMs(delay, dice, time)]] : [],
      ),
    );
    const request = {
      body: { metadata: { annotations: annotationsFor(drawn) } },
      contentType: mergePatch,
      accept: metadataOnly,
    };
    await retrying(() =>
      orMissing(client.text("PATCH", path`/api/v1/namespaces/${namespace}/pods/${name}`, request)),
    );
  };
}
