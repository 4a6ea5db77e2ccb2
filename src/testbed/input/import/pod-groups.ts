import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../../base/errors.js";
import { keys } from "../../../cloud/config/keys.js";
import { conditionTaint } from "../../../kube/node.js";
import type { StringMap } from "../../../kube/node.js";
import { withControllerLabels } from "../../../kube/pod.js";
import { dumpLimits } from "../dump/limits.js";
import { modelKindOf } from "./controller-manifest.js";
import { targetIdsOf } from "./hpas.js";
import type { Controller, Inventory } from "./inventory.js";
import type { JobFacts } from "./job-facts.js";
import { isServerless, isServerlessScheduler, serverlessNames } from "./node-facts.js";
import type { Subject } from "./notes.js";
import { groupBy, sortedValues } from "../../../base/order.js";
import { foreignJob, staysUnready } from "./pod-facts.js";
import type { PodFacts } from "./pod-facts.js";
import type { EssentialTemplate } from "./pod-template.js";
import { controllersOf } from "./rollouts.js";
import type { Selection } from "./selection.js";
import type { Claim } from "./source-pod.js";

/** The pods of one controller that are alike. */
export interface PodGroup {
  kind: Controller["kind"] | JobFacts["kind"] | "CustomController" | "Pod";
  namespace: string;
  name: string;
  template: EssentialTemplate;
  labels: StringMap;
  pods: Pick<PodFacts, "name" | "owner" | "node" | "awaitedNode" | "claims" | "startSeconds" | "unready">[];
  /** Set for a Job and a CronJob. */
  job?: Pick<JobFacts, "spec" | "schedule">;
  /** The pods' controller is in the dump. */
  isKnown: boolean;
  isStatic: boolean;
  /** The indexes of the containers that the pods have, and their controller's template lacks. */
  injected?: number[];
}

type Owner = Pick<PodGroup, "kind" | "namespace" | "name">;

const idOf = ({ kind, namespace, name }: Owner): string => `${kind}/${namespace}/${name}`;
export const subjectOf = ({ kind, namespace, name }: Owner): Subject => ({ kind, namespace, name });

/** Returns the workload that stands for a pod's controller. */
export function ownerOf({ owner, namespace, name, node }: PodFacts, { controllers }: Inventory): Owner {
  if (!owner) return { kind: "Pod", namespace, name };
  // A static pod comes with its node, as a DaemonSet's does.
  if (owner.kind === "Node")
    return { kind: "DaemonSet", namespace, name: `${name.replace(`-${node}`, "")}-static` };
  const own = { kind: modelKindOf(owner.kind), namespace, name: owner.name };
  const parent = { ...own, name: owner.name.replace(/-[^-]*$/, "") };
  return owner.kind === "ReplicaSet" && !controllers.has(idOf(own)) && controllers.has(idOf(parent))
    ? parent
    : own;
}

/** Returns whether a pod runs, or is to run, on a node that is made for it alone. */
export function isServerlessPod({ node: name = "", templateFacts }: PodFacts, { nodes }: Inventory): boolean {
  const node = nodes.get(name);
  return node ? isServerless(node) : isServerlessScheduler(templateFacts.source.spec.schedulerName);
}

/** Returns whether a pod is imported, and notes the reason if not. */
function isKept(pod: PodFacts, owner: Owner, inventory: Inventory): boolean {
  const { notes } = inventory;
  if (pod.hasEnded)
    notes.add("left out, as they have ended or are terminating", subjectOf({ ...pod, kind: "Pod" }));
  else if (isServerlessPod(pod, inventory))
    notes.add(`the pods that run on ${serverlessNames} or a virtual node are left out`, subjectOf(owner));
  else return true;
  return false;
}

function noteLosses(owner: Owner, pods: PodFacts[], { nodes, notes, latestMs }: Inventory): void {
  const add = (what: string): void => notes.add(what, subjectOf(owner));
  for (const { templateFacts, node, unready } of pods) {
    if (unready && owner.kind !== "Job" && owner.kind !== "DaemonSet")
      add(
        staysUnready({ unready }, latestMs)
          ? "a pod that keeps failing, or has long been unready, stays unready"
          : "a pod that is not Ready is taken to be starting, and is Ready",
      );
    templateFacts.losses.forEach(add);
    if (node !== undefined && !nodes.has(node))
      add("pods whose node is not in the dump are left to the scheduler");
    if (node === undefined && owner.kind !== "DaemonSet")
      add("pods that were pending are pending again, if they still do not fit");
    if (owner.kind === "CustomController")
      add("the pods of an operator, which by default the autoscaler does not evict");
  }
}

function daemonTemplate(
  template: EssentialTemplate,
  controller: Controller | undefined,
  isStatic: boolean,
): PodGroup["template"] {
  const { spec } = template;
  // A kubelet runs a static pod whatever the taints, and a DaemonSet's controller adds those of conditions again.
  const tolerations = isStatic
    ? [{ operator: "Exists" }]
    : spec.tolerations?.filter(({ key = "" }) => !conditionTaint.test(key));
  const { affinity } = controller?.templateFacts.template.spec ?? spec;
  return {
    ...template,
    spec: { ...spec, affinity, tolerations: tolerations?.length ? tolerations : undefined },
  };
}

/** The autoscaler looks for any owner of the kind Job among Kubernetes' own. If that fails, no annotation frees the node. */
function heldTemplate(template: EssentialTemplate, { controller }: PodFacts): EssentialTemplate {
  const { [keys.safeToEvict]: safeToEvict, ...annotations } = template.annotations;
  return controller?.kind === foreignJob && safeToEvict === "true" ? { ...template, annotations } : template;
}

/** A running Job goes on with today's pods, and then with the completions that remain. */
function runningJob(owner: Owner, pods: number, { jobs, notes }: Inventory): PodGroup["job"] {
  const { spec, parent } = jobs.get(idOf(owner)) ?? {};
  const policy = jobs.get(idOf({ ...owner, kind: "CronJob", name: parent ?? "" }))?.schedule
    ?.concurrencyPolicy;
  if (policy === "Forbid" || policy === "Replace")
    notes.add("their CronJob does not know of them, so it may start another beside them", subjectOf(owner));
  if (!spec) notes.add("not in the dump, and so taken to end with the pods that they have", subjectOf(owner));
  const completions = spec?.completions === undefined ? undefined : Math.max(spec.completions, pods);
  const parallelism = completions === undefined ? pods : Math.max(spec?.parallelism ?? 1, pods);
  return { spec: { ...spec, suspend: undefined, parallelism, completions } };
}

/** CronJobs, and Jobs without a live pod. */
function idleJobs({ jobs, notes }: Inventory, live: Set<string>, selection: Selection): PodGroup[] {
  return sortedValues(jobs).flatMap(
    ({ kind, namespace, name, templateFacts, labels, hasFinished, spec, schedule }) => {
      const owner = { kind, namespace, name };
      if (live.has(idOf(owner))) return [];
      if (hasFinished || spec.completions === 0) {
        notes.add("left out, as they have ended or are terminating", subjectOf(owner));
        return [];
      }
      for (const loss of templateFacts.losses) notes.add(loss, subjectOf(owner));
      return {
        ...owner,
        template: templateFacts.template,
        labels: selection.labelsFor([withControllerLabels(kind, labels, name)]),
        pods: [],
        isKnown: true,
        isStatic: false,
        job: { spec, schedule },
      };
    },
  );
}

type Pods = [PodFacts, ...PodFacts[]];

/** Returns whether a claim is one that a StatefulSet has made for this pod. */
export const isOwnClaim = ({ kind }: Owner, pod: { name: string }, { volume, claim }: Claim): boolean =>
  kind === "StatefulSet" && claim === `${volume}-${pod.name}`;

/** Divides a controller's pods into those that one template can stand for. The newest, or else the most, come first. */
function alikeIn(owner: Owner, pods: Pods, controller: Controller | undefined, selection: Selection): Pods[] {
  const isCurrent = ([{ templateFacts }]: Pods): number =>
    Number(
      owner.kind === "Deployment" &&
        controller?.templateFacts.template.spec.containers.every((each) =>
          templateFacts.template.spec.containers.some((own) => isDeepStrictEqual(each, own)),
        ),
    ) || 0;
  const restOf = (pod: PodFacts): string =>
    JSON.stringify([
      selection.visiblePart(pod.labels),
      pod.claims.map((claim) => (isOwnClaim(owner, pod, claim) ? claim.volume : claim)),
    ]);
  return [...groupBy(pods, ({ templateFacts }) => templateFacts.template).values()]
    .flatMap((alike) => [...groupBy(alike, restOf).values()])
    .sort((a, b) => isCurrent(b) - isCurrent(a) || b.length - a.length);
}

const containerNamesOf = ({ spec }: EssentialTemplate): string[] =>
  spec.containers.map(({ name = "" }) => name);

interface Context {
  inventory: Inventory;
  controllers: Map<string, Controller>;
  selection: Selection;
  /** The ids of the workloads that have an HPA. */
  scaled: Set<string>;
}

function podGroupsOfOwner(
  owner: Owner,
  pods: Pods,
  { inventory, controllers, selection, scaled }: Context,
): PodGroup[] {
  const note = (what: string): void => inventory.notes.add(what, subjectOf(owner));
  const controller = controllers.get(idOf(owner));
  const isDaemonSet = owner.kind === "DaemonSet";
  const isStatic = pods[0].owner?.kind === "Node";
  const job = owner.kind === "Job" ? runningJob(owner, pods.length, inventory) : undefined;
  noteLosses(owner, pods, inventory);
  if (isDaemonSet) controller?.templateFacts.losses.forEach(note);
  else if (controller && controller.replicas !== pods.length)
    note("given as many replicas as they have pods in the dump, which is not what they ask for");
  function podGroupOf(alike: Pods): PodGroup {
    const { template } = alike[0].templateFacts;
    const written = controller && containerNamesOf(controller.templateFacts.template);
    return {
      ...owner,
      injected:
        written && containerNamesOf(template).flatMap((name, index) => (written.includes(name) ? [] : index)),
      isKnown: controller !== undefined,
      isStatic,
      job,
      template: isDaemonSet
        ? daemonTemplate(template, controller, isStatic)
        : heldTemplate(template, alike[0]),
      labels: selection.labelsFor([...new Set(alike.map(({ labels }) => labels))]),
      pods: alike,
    };
  }
  const [first = pods, ...others] = alikeIn(owner, pods, controller, selection);
  const isDivisible = !isDaemonSet && !job && !scaled.has(idOf(owner));
  if (isDivisible || others.length === 0) return [first, ...others].map(podGroupOf);
  note(
    scaled.has(idOf(owner))
      ? "their pods differ, and all are given the newest spec, so that their HPA has them all"
      : "their pods differ, and all are given the commonest spec",
  );
  return [{ ...podGroupOf(first), pods }];
}

/** Pods tell what runs. A controller's own template is used where the dump has none of its pods. */
export function podGroupsOf(inventory: Inventory, selection: Selection): PodGroup[] {
  const controllers = controllersOf(inventory);
  const scaled = new Set([...inventory.hpas.values()].flatMap(targetIdsOf));
  const owned = sortedValues(inventory.pods).map((pod) => ({ pod, owner: ownerOf(pod, inventory) }));
  const live = new Set(owned.filter(({ pod }) => !pod.hasEnded).map(({ owner }) => idOf(owner)));
  const kept = owned.filter(({ pod, owner }) => isKept(pod, owner, inventory));
  const podGroups = [...groupBy(kept, ({ owner }) => idOf(owner)).values()].flatMap(([first, ...others]) =>
    podGroupsOfOwner(first.owner, [first.pod, ...others.map(({ pod }) => pod)], {
      inventory,
      controllers,
      selection,
      scaled,
    }),
  );
  let total = kept.length;
  for (const { templateFacts, labels, replicas, ...owner } of sortedValues(controllers)) {
    if (live.has(idOf(owner))) continue;
    const count = owner.kind === "DaemonSet" ? 0 : replicas;
    if ((total += count) > dumpLimits.pods)
      throw new InputError(
        `${idOf(owner)}: spec.replicas takes the cluster past the limit of ${dumpLimits.pods} pods. Import a part of it.`,
      );
    for (const loss of templateFacts.losses) inventory.notes.add(loss, subjectOf(owner));
    if (count > 0)
      inventory.notes.add(
        "none of their pods is in the dump, so the scheduler places their replicas",
        subjectOf(owner),
      );
    const pods = Array.from({ length: count }, (_, index) => ({
      name: `${owner.name}-${index}`,
      owner: undefined,
      node: undefined,
      awaitedNode: undefined,
      claims: [],
      startSeconds: undefined,
      unready: undefined,
    }));
    podGroups.push({
      ...owner,
      template: templateFacts.template,
      labels: selection.labelsFor([withControllerLabels(owner.kind, labels, owner.name)]),
      pods,
      isKnown: true,
      isStatic: false,
    });
  }
  return [...podGroups, ...idleJobs(inventory, live, selection)];
}
