import { groupBy } from "../../../base/order.js";
import { formatQuantity } from "../../../base/quantity.js";
import { sumOf } from "../../../base/sum.js";
import { formatPercent, formatTime, someOf } from "../../../base/wording.js";
import { isOnCpu, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa } from "../../../kube/hpa.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import { lastingRequestOf, mainContainerOf, requestOf } from "../../input/changes/requests.js";
import { hasRecordedRequests } from "../../input/workload/recorded-requests.js";
import { hpaIn, idOf, podTemplateOf } from "../../input/workload/workload.js";
import { resourceWords } from "../../judge/gate/cuts.js";
import { usedResources } from "../../record/events.js";
import type { UsedResource } from "../../record/events.js";
import type { Evidence } from "../evidence/evidence.js";
import { asToday, nodesFilledBy, nodesIn, podsOn } from "../evidence/packing.js";
import type { RequestsOf } from "../evidence/packing.js";
import { meanOver } from "../evidence/samples.js";
import type { Kind } from "./kinds.js";
import { appliedIn, isInjected, ownersIn, ownersOf, shortNameOf, templateHandover } from "./owners.js";
import type { Owner } from "./owners.js";
import { pathTo } from "./proposal.js";
import type { Proposal } from "./proposal.js";

/** A new request is the peak use and this share of it. */
const margin = 0.3;
/** A smaller cut than this share is not worth a rollout. */
const leastCut = 0.25;
const steps: Record<UsedResource, number> = { cpu: 0.01, memory: 16 * 2 ** 20 };

export interface RequestCut {
  /** The name that the workload's figures go by. */
  workload: string;
  owner: Owner;
  resource: UsedResource;
  /** For CPU, this is the mean over its pods. */
  peak: number;
  hasHpa: boolean;
  /** The other resource, if its use is not known. */
  unknownUse?: UsedResource;
  /** What a pod requests, before and after. */
  from: number;
  to: number;
  container: { name: string; to: number };
}

/** Returns the most that one of the workload's pods used, if that is known. */
function peakOf(
  { history, span }: Evidence,
  workload: string,
  resource: UsedResource,
  request: number,
): number | undefined {
  const { cpuUse, memoryUse, wantedCpu } = history.cluster.byWorkload.get(workload) ?? {};
  const use = resource === "cpu" ? cpuUse?.get(workload)?.demand : memoryUse?.get(workload);
  // A use that is known for only a part of the time may have had its peak in the rest.
  if (!use || !wantedCpu || use.beganAt > span.from + 0.1 * (span.to - span.from)) return undefined;
  if (resource === "memory") return use.peak(span);
  const shares = wantedCpu.points(span).map(({ at, value }, index, all) => {
    const to = all[index + 1]?.at ?? span.to;
    // Replicas and use change a moment apart.
    return value > 0 && to - at > 5 ? use.peak({ from: at + 2, to: to - 2 }) / value : 0;
  });
  return request * shares.reduce((most, share) => Math.max(most, share), 0);
}

/** Returns the share of its CPU request that a pod may use before its HPA adds others. */
const targetOf = (hpa: Hpa): number =>
  Math.min(
    1,
    ...metricsOf(hpa)
      .filter(isOnCpu)
      .map((each) => (sourceOf(each).target?.averageUtilization ?? 100) / 100),
  );

/** Pods below the default priority may be placeholders, whose unused requests are the spare room that they are there for. */
const mayHoldRoom = ({ history }: Evidence, workload: string): boolean =>
  history.cluster.byWorkload.get(workload)?.pods.some(({ shape }) => (shape.priority ?? 0) < 0) ?? false;

/** Returns the requests that are far above their pods' peak use. */
export function requestCuts(evidence: Evidence): RequestCut[] {
  const scaled = appliedIn(evidence.scenario).flatMap((each) => hpaIn(each) ?? []);
  const hpas = new Map(scaled.map(({ hpa, target }) => [idOf(target), hpa]));
  return [...ownersIn(evidence.scenario)].flatMap(([workload, owner]) => {
    const [model, other] = owner.workloads;
    const { spec } = podTemplateOf(model) ?? {};
    const hpa = hpas.get(idOf(model));
    if (!spec || other || hasRecordedRequests(model) || mayHoldRoom(evidence, workload)) return [];
    const peaks = usedResources.map((resource) => {
      const request = lastingRequestOf(spec, resource);
      return { resource, request, peak: peakOf(evidence, workload, resource, request) };
    });
    // A cut in one resource puts more of the pods on a node, where their use of the other would find no room.
    if (peaks.some(({ peak = 0, request }) => request === 0 || peak > request)) return [];
    const unknownUse = peaks.find(({ peak }) => peak === undefined)?.resource;
    // An import leaves an HPA's memory metric out, so the model cannot show what it would make of a smaller request.
    return peaks.flatMap(({ resource, request: from, peak }) => {
      if (
        !peak ||
        (hpa && resource === "memory") ||
        (effectiveRequests(spec).get(resource) ?? 0) > from * 1.001
      )
        return [];
      const main = mainContainerOf(spec, resource);
      if (isInjected(model, main.name ?? "")) return [];
      const needed = (peak * (1 + margin)) / (hpa ? targetOf(hpa) : 1);
      // Nothing says which container has the use, so the main one gets room for all of it.
      const container = {
        name: main.name ?? "",
        to: Math.ceil(needed / steps[resource] - 1e-6) * steps[resource],
      };
      const to = from - requestOf(main, resource) + container.to;
      return to <= from * (1 - leastCut)
        ? { workload, owner, resource, peak, from, to, container, hasHpa: hpa !== undefined, unknownUse }
        : [];
    });
  });
}

/** Returns what pods would request after the cuts. */
export function after(cuts: RequestCut[]): RequestsOf {
  const byWorkload = groupBy(cuts, ({ workload }) => workload);
  return ({ workload = "", shape }) => ({
    ...shape.requests,
    ...Object.fromEntries(byWorkload.get(workload)?.map(({ resource, to }) => [resource, to]) ?? []),
  });
}

const shown = (resource: UsedResource, amount: number): string =>
  formatQuantity(resource, resource === "cpu" ? amount : Math.ceil(amount / 2 ** 20) * 2 ** 20);

/** Only a Deployment's pods are likely to share their load evenly. A leader's use would be lost in the mean. */
const kindOf = ({ resource, owner }: RequestCut): "requests" | "stateful" =>
  resource === "cpu" && owner.workloads[0].kind !== "Deployment" ? "stateful" : "requests";

/** A cut that an HPA may answer, or that must be asked for, stands alone. */
const bundleOf = (cut: RequestCut): string =>
  cut.hasHpa || kindOf(cut) === "stateful" ? `${cut.resource} ${cut.workload}` : cut.resource;

export const allowedCuts = (cuts: RequestCut[], allowed: Set<Kind>): RequestCut[] =>
  cuts.filter((cut) => allowed.has(kindOf(cut)));

function proposalOf(
  cuts: [RequestCut, ...RequestCut[]],
  group: string,
  worth: number,
  { span }: Evidence,
): Proposal {
  const [{ resource }] = cuts;
  const handovers = cuts.map(({ owner, container: { name, to } }) => {
    const requests = { [resource]: formatQuantity(resource, to) };
    const template = { spec: { containers: [{ name, resources: { requests } }] } };
    return templateHandover(
      owner,
      template,
      `let the container ${name} request ${resource}: ${requests[resource]}`,
    );
  });
  const kind = kindOf(cuts[0]);
  const unknown = cuts.find(({ unknownUse }) => unknownUse)?.unknownUse;
  const id = `${resource}-requests-${cuts[0].hasHpa || kind === "stateful" ? `of-${idOf(cuts[0].owner)}` : `in-${group}`}`;
  const listed = (describe: (cut: RequestCut) => string): string =>
    someOf(
      cuts.map((cut) => `${shortNameOf(cut.owner)} ${describe(cut)}`),
      4,
    );
  return {
    id,
    kind,
    slot: id,
    title: `Lower the ${resourceWords[resource]} request of ${listed(({ from, to }) => `from ${shown(resource, from)} to ${shown(resource, to)}`)}`,
    evidence: `At the peak, ${resource === "cpu" ? "the average" : "the fullest"} pod of ${listed(({ peak }) => `used ${shown(resource, peak)}`)}. The new request is ${formatPercent(margin)} above that, or more.`,
    who: ownersOf(cuts.map(({ owner }) => owner)),
    remark: `The peak is that of ${formatTime(Math.round((span.to - span.from) / 60) * 60)}; check a longer time. The patch restarts the pods, and ends their Guaranteed class if they had it.${unknown ? ` More pods will share a node, so check that their ${resourceWords[unknown]} use, which is not known, is within their request.` : ""}`,
    worth,
    settings: Object.fromEntries(
      cuts.map(({ owner, to }) => [
        pathTo("workloads", idOf(owner.workloads[0]), resource),
        formatQuantity(resource, to),
      ]),
    ),
    handover: {
      patches: handovers.flatMap(({ patches }) => patches),
      byHand: handovers.flatMap(({ byHand }) => byHand),
    },
  };
}

/** One workload's cut seldom frees a node, so those of one resource in one group make one proposal. */
export function requestProposals(evidence: Evidence, cuts: RequestCut[]): Proposal[] {
  const { samples } = evidence;
  const placed = samples.flatMap(({ nodes }) => podsOn(nodes));
  const podsOf = groupBy(placed, ({ workload }) => workload);
  const homeOf = ({ workload }: RequestCut): string | undefined =>
    [...groupBy(podsOf.get(workload) ?? [], ({ node }) => node?.group)].sort(
      ([, a], [, b]) => b.length - a.length,
    )[0]?.[0];
  const afterAll = after(cuts);
  return [...groupBy(cuts, homeOf)].flatMap(([group, inGroup]) =>
    [...groupBy(inGroup, bundleOf).values()].flatMap((own) => {
      const [{ resource }] = own;
      const afterOwn = after(own);
      if (group === undefined) return [];
      const worth = meanOver(samples, (sample) => {
        const nodes = nodesIn(sample, group);
        const needed = Math.max(...usedResources.map((name) => nodesFilledBy(name, nodes, afterAll)));
        const left = Math.max(needed, nodesFilledBy(resource, nodes, afterOwn));
        const freed = Math.max(0, nodesFilledBy(resource, nodes, asToday) - left);
        return (freed * sumOf(nodes, ({ pricePerHour }) => pricePerHour)) / nodes.length || 0;
      });
      return proposalOf(own, group, worth, evidence);
    }),
  );
}
