import type { DrainRule } from "../../../autoscaler/drain-rules.js";
import { plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import { budgetKind } from "../../../kube/budget.js";
import type { BudgetAmounts } from "../../../kube/budget.js";
import { idOf } from "../../input/workload/workload.js";
import { entryOf } from "../../judge/history/tallies.js";
import type { Evidence } from "../evidence/evidence.js";
import { nodesIn, slackOf } from "../evidence/packing.js";
import type { RequestsOf } from "../evidence/packing.js";
import type { Sample, SampledPod } from "../evidence/samples.js";
import { appliedIn, ownersIn, ownersOf, shortNameOf, templateHandover } from "./owners.js";
import { ofFlags, pathTo } from "./proposal.js";
import type { Proposal } from "./proposal.js";
import { stateIn } from "./state.js";
import type { HasState } from "./state.js";

/** What one workload or one budget held over the run. */
interface Hold {
  /** The mean price per hour of the nodes that it held and that could have gone. */
  worth: number;
  mostNodes: number;
  mostPods: number;
  /** In how many samples it held a node. */
  samples: number;
  pods: Set<SampledPod>;
}

const ruleWords: Partial<Record<DrainRule, string>> = {
  "not-safe-to-evict": "are annotated as not safe to evict",
  "local-storage": "have a volume on the node's disk",
  "system-pod": "are in kube-system and have no budget",
  "custom-controller": "have a controller that the autoscaler does not know",
};

function holdsIn(
  { samples, config }: Evidence,
  requestsOf: RequestsOf,
  holdersOf: (pod: SampledPod) => string[],
): Map<string, Hold> {
  const holds = new Map<string, Hold>();
  function look(sample: Sample): void {
    const counts = new Map<Hold, { nodes: Set<unknown>; pods: number }>();
    for (const { id, min, max } of config.groups) {
      const nodes = nodesIn(sample, id);
      const slack = min < max ? slackOf(nodes, requestsOf) : 0;
      const worths = new Map<Hold, number>();
      for (const node of nodes)
        for (const pod of node.pods)
          for (const holder of holdersOf(pod)) {
            const hold = entryOf(holds, holder, () => ({
              worth: 0,
              mostNodes: 0,
              mostPods: 0,
              samples: 0,
              pods: new Set<SampledPod>(),
            }));
            const count = entryOf(counts, hold, () => ({ nodes: new Set(), pods: 0 }));
            if (!count.nodes.has(node)) worths.set(hold, (worths.get(hold) ?? 0) + node.pricePerHour);
            count.nodes.add(node);
            count.pods++;
            hold.pods.add(pod);
          }
      for (const [hold, worth] of worths) hold.worth += Math.min(worth, slack) / samples.length;
    }
    for (const [hold, { nodes, pods }] of counts) {
      hold.samples++;
      hold.mostNodes = Math.max(hold.mostNodes, nodes.size);
      hold.mostPods = Math.max(hold.mostPods, pods);
    }
  }
  samples.forEach(look);
  return holds;
}

function commonPart(
  { pods, worth, mostPods }: Hold,
  id: string,
  hasState: HasState,
): Pick<Proposal, "id" | "kind" | "slot" | "worth" | "remark"> {
  const all = [...pods];
  const isStateful = all.some(({ pod }) => hasState(pod));
  const remarks = [
    isStateful &&
      "Its pods may have state or work in progress, and no run shows what an eviction costs them.",
    all.some(({ rule }) => rule === "local-storage") && "A pod that moves loses its local volume.",
    mostPods === 1 && "It has one pod, so it is down whenever that moves.",
    all.some(({ rule, spentBudgets }) => rule === "not-safe-to-evict" || spentBudgets.length > 0) &&
      "Someone protected these pods on purpose; ask why.",
  ];
  return {
    id,
    slot: id,
    kind: isStateful ? "stateful" : "blockers",
    worth,
    remark: remarks.filter(Boolean).join(" ") || undefined,
  };
}

function evictionProposals(evidence: Evidence, requestsOf: RequestsOf): Proposal[] {
  const owners = ownersIn(evidence.scenario);
  const hasState = stateIn(evidence.scenario);
  const byId = new Map([...owners.values()].map((owner) => [idOf(owner), owner]));
  const holds = holdsIn(evidence, requestsOf, ({ pod, rule }) => {
    const owner = owners.get(pod.workload ?? "");
    return owner && rule && ruleWords[rule] ? [idOf(owner)] : [];
  });
  return [...holds].flatMap(([id, hold]) => {
    const owner = byId.get(id);
    const [{ rule } = {}] = hold.pods;
    if (!owner || !rule) return [];
    const template = { metadata: { annotations: { [keys.safeToEvict]: "true" } } };
    const common = commonPart(hold, `evict-${id}`, hasState);
    return {
      ...common,
      remark: `${common.remark ?? ""} The patch restarts the pods.`.trim(),
      title: `Let the autoscaler evict the pods of ${shortNameOf(owner)}`,
      evidence: `They ${ruleWords[rule]}, and held up to ${plural(hold.mostNodes, "node")}.`,
      who: ownersOf([owner]),
      settings: Object.fromEntries(
        owner.workloads.map((each) => [pathTo("workloads", idOf(each), "evictable"), true]),
      ),
      handover: templateHandover(owner, template, `give the pods the annotation ${keys.safeToEvict}: "true"`),
    };
  });
}

/** A budget that allows an eviction, and is only spent for the time being, is doing its job. */
function budgetProposals(evidence: Evidence, requestsOf: RequestsOf): Proposal[] {
  const hasState = stateIn(evidence.scenario);
  const budgets = appliedIn(evidence.scenario).filter(({ kind }) => kind === budgetKind);
  return [...holdsIn(evidence, requestsOf, ({ spentBudgets }) => spentBudgets)].flatMap(([id, hold]) => {
    const budget = budgets.find((each) => shortNameOf(each) === id);
    if (!budget || !("manifest" in budget) || hold.samples < evidence.samples.length / 2) return [];
    const { minAvailable, maxUnavailable = 0 } = budget.manifest.spec as BudgetAmounts;
    const isBroken = [...hold.pods].some(({ pod }) => evidence.history.cluster.unreadyInDump.has(pod));
    if (isBroken || Number.parseInt(String(maxUnavailable)) > 0) return [];
    const { name, namespace } = budget;
    const spec = { ...(minAvailable !== undefined && { minAvailable: null }), maxUnavailable: 1 };
    return {
      ...commonPart(hold, `loosen-${id}`, hasState),
      title: `Let the budget ${id} allow one eviction at a time`,
      evidence: `It allows none, and its pods held up to ${plural(hold.mostNodes, "node")}.`,
      who: ownersOf([budget]),
      settings: { [pathTo("budgets", id, "maxUnavailable")]: 1 },
      handover: {
        patches: [{ apiVersion: "policy/v1", kind: budgetKind, metadata: { name, namespace }, spec }],
      },
    };
  });
}

function switchProposals({ history, costPerHour }: Evidence): Proposal[] {
  if (history.tuning.flags.isOn("scale-down-enabled")) return [];
  const id = "enable-scale-down";
  const [title, evidence] = ["Turn scale-down on", "With scale-down-enabled=false, no node is ever removed."];
  return [
    {
      id,
      slot: id,
      kind: "blockers",
      title,
      evidence,
      worth: costPerHour,
      ...ofFlags({ "scale-down-enabled": "true" }),
    },
  ];
}

/** Proposes to lift what held nodes in a group that had nodes to spare. */
export const blockerProposals = (evidence: Evidence, requestsOf: RequestsOf): Proposal[] => [
  ...switchProposals(evidence),
  ...evictionProposals(evidence, requestsOf),
  ...budgetProposals(evidence, requestsOf),
];
