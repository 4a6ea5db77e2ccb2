import { countGpus } from "../../../base/quantity.js";
import type { Amounts } from "../../../base/quantity.js";
import type { Config } from "../../../cloud/config/config.js";
import { nodePricePerHour } from "../../../cloud/fleet/pricing.js";
import type { KubeObject } from "../../../kube/objects.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import { placeMisfits } from "../../judge/explain/fit.js";
import { wantedBy } from "../workload/workload.js";
import type { ImportedGroup } from "./groups.js";
import type { Inventory } from "./inventory.js";
import type { EssentialSpec } from "./pod-template.js";
import type { Prices } from "./prices.js";

/** A cluster in a few numbers. The requests are those of all pods. */
export interface Totals {
  nodes: number;
  pods: number;
  /** DaemonSet pods and static pods. */
  daemonPods: number;
  cpu: number;
  memoryGiB: number;
  gpus: number;
  costPerHour: number;
}

const blank = (): Totals => ({
  nodes: 0,
  pods: 0,
  daemonPods: 0,
  cpu: 0,
  memoryGiB: 0,
  gpus: 0,
  costPerHour: 0,
});

function addPods(totals: Totals, key: "pods" | "daemonPods", count: number, requests: Amounts): void {
  totals[key] += count;
  totals.cpu += count * (requests.get("cpu") ?? 0);
  totals.memoryGiB += (count * (requests.get("memory") ?? 0)) / 2 ** 30;
  totals.gpus += count * countGpus(requests);
}

const rounded = (totals: Totals): Totals =>
  Object.fromEntries(
    Object.entries(totals).map(([key, value]) => [key, Number(Number(value).toFixed(4))]),
  ) as unknown as Totals;

/** Counts the dump's own objects. A node that is left out has no price. */
export function totalsOfDump({ nodes, pods }: Inventory, groups: ImportedGroup[], prices: Prices): Totals {
  const totals = { ...blank(), nodes: nodes.size };
  for (const { hasEnded, owner, templateFacts } of pods.values())
    if (!hasEnded)
      addPods(
        totals,
        /^(DaemonSet|Node)$/.test(owner?.kind ?? "") ? "daemonPods" : "pods",
        1,
        templateFacts.requests,
      );
  for (const machine of groups.flatMap(({ machines }) => machines))
    totals.costPerHour += [...machine.zones.values()].flat().length * prices.of(machine);
  return rounded(totals);
}

/** Counts the output files, as the provider and the controllers will read them. */
export function totalsOfModel({ groups, settings }: Config, objects: KubeObject[]): Totals {
  const totals = blank();
  const kinds = groups.flatMap(({ offerings, desired, behaviour }) =>
    offerings.map((offering) => ({ offering, count: behaviour.offerings ? offering.desired : desired })),
  );
  for (const { offering, count } of kinds) {
    totals.nodes += count;
    totals.costPerHour += count * nodePricePerHour(offering, settings.simulation.rates);
  }
  for (const object of objects) {
    const spec = (
      object.kind === "Pod" ? object.spec : (object.spec?.template as { spec?: object } | undefined)?.spec
    ) as EssentialSpec | undefined;
    if (!spec) continue;
    const { nodeSelector, tolerations, affinity } = spec;
    const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
    const shape = { requests: {}, nodeSelector, tolerations, terms };
    const wanted = wantedBy(object)?.count;
    const count =
      wanted ??
      kinds
        .filter(
          ({ offering: { template } }) =>
            placeMisfits(shape, template, settings.partitions, () => false).length === 0,
        )
        .reduce((sum, each) => sum + each.count, 0);
    addPods(totals, wanted === undefined ? "daemonPods" : "pods", count, effectiveRequests(spec));
  }
  return rounded(totals);
}
