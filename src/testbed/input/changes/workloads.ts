import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { formatQuantity, parseQuantity } from "../../../base/quantity.js";
import { keys } from "../../../cloud/config/keys.js";
import { budgetKind } from "../../../kube/budget.js";
import { isOnCpu, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa } from "../../../kube/hpa.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import { usedResources } from "../../record/events.js";
import { findNamed, hpaIn, idOf, isNamedBy, podTemplateOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { setPodRequest } from "./requests.js";
import type { BudgetChange, Changes, WorkloadChange } from "./schema.js";

function setTarget(hpa: Hpa, averageUtilization: number, source: string): void {
  if (hpa.apiVersion === "autoscaling/v1") {
    hpa.spec = { ...hpa.spec, targetCPUUtilizationPercentage: averageUtilization };
    return;
  }
  const metrics = metricsOf(hpa);
  if (!metrics.some(isOnCpu))
    throw new InputError(
      `${source}: the HPA ${hpa.metadata.name} has no CPU metric; edit its manifest instead.`,
    );
  for (const each of metrics.filter(isOnCpu))
    sourceOf(each).target = { type: "Utilization", averageUtilization };
  hpa.spec = { ...hpa.spec, metrics } as Hpa["spec"];
}

/** A budget's name needs no kind before its namespace. */
const withBudgetKind = (name: string): string =>
  name.toLowerCase().startsWith(`${budgetKind.toLowerCase()}/`) ? name : `${budgetKind}/${name}`;

/** Makes a scenario's changes in each workload and budget as it is read. */
export class WorkloadChanger {
  private readonly workloads: [name: string, change: WorkloadChange][];
  private readonly budgets: [name: string, change: BudgetChange][];
  private readonly source: string;
  private readonly warn: Progress;
  private readonly seen = new Map<string, Workload>();
  private readonly scaled = new Set<string>();

  constructor({ workloads = {}, budgets = {} }: Changes, source: string, warn: Progress) {
    this.workloads = Object.entries(workloads);
    this.budgets = Object.entries(budgets);
    this.source = source;
    this.warn = warn;
  }

  change(workload: Workload): Workload {
    this.seen.set(idOf(workload), workload);
    if (workload.kind === budgetKind) return this.changeBudget(workload);
    const { target } = hpaIn(workload) ?? {};
    if (target) this.scaled.add(idOf(target));
    else if (!podTemplateOf(workload)) return workload;
    const own = this.workloads.filter(([name]) => isNamedBy(name, target ?? workload));
    if (own.length === 0) return workload;
    const copy = structuredClone(workload);
    for (const [name, change] of own) this.edit(copy, change, `${this.source}.workloads.${name}`);
    return copy;
  }

  /** Refuses a name that meant nothing, or several things. Call it once all steps have been read. */
  checkNames(): void {
    const all = [...this.seen.values()];
    const withPods = all.filter(podTemplateOf);
    const leaves = new Map<string, string>();
    const claim = (leaf: string, name: string, source: string): void => {
      if (leaves.has(leaf)) this.warn(`${source} goes over what ${leaves.get(leaf)} says of the same object`);
      leaves.set(leaf, name);
    };
    for (const [name, change] of this.workloads) {
      const source = `${this.source}.workloads.${name}`;
      const id = idOf(findNamed(name, withPods, source));
      if (change.hpaTarget !== undefined && !this.scaled.has(id))
        throw new InputError(`${source}.hpaTarget: ${id} has no HPA; apply one, or remove this.`);
      for (const leaf of Object.keys(change)) claim(`${id} ${leaf}`, name, `${source}.${leaf}`);
    }
    const budgets = all.filter(({ kind }) => kind === budgetKind);
    for (const [name] of this.budgets) {
      const source = `${this.source}.budgets.${name}`;
      claim(idOf(findNamed(withBudgetKind(name), budgets, source)), name, source);
    }
  }

  private changeBudget(workload: Workload): Workload {
    const [, change] =
      this.budgets.findLast(
        ([name, each]) => isNamedBy(withBudgetKind(name), workload) && Object.keys(each).length > 0,
      ) ?? [];
    if (!change || !("manifest" in workload)) return workload;
    const { minAvailable: _least, maxUnavailable: _most, ...spec } = workload.manifest.spec ?? {};
    return { ...workload, manifest: { ...workload.manifest, spec: { ...spec, ...change } } };
  }

  private edit(workload: Workload, change: WorkloadChange, source: string): void {
    const { hpa } = hpaIn(workload) ?? {};
    if (hpa && change.hpaTarget !== undefined) setTarget(hpa, change.hpaTarget, `${source}.hpaTarget`);
    const template = podTemplateOf(workload);
    if (!template) return;
    for (const resource of usedResources) {
      const amount = parseQuantity(change[resource] ?? "");
      if (amount === undefined) continue;
      setPodRequest(template.spec, resource, amount, `${source}.${resource}`);
      const reserved = effectiveRequests(template.spec).get(resource) ?? 0;
      if (reserved > amount * 1.001)
        this.warn(
          `${source}.${resource}: an init container or the pod's overhead still makes it take ${formatQuantity(resource, reserved)}`,
        );
    }
    if (change.evictable === undefined) return;
    const annotations = { ...template.metadata?.annotations, [keys.safeToEvict]: String(change.evictable) };
    template.metadata = { ...template.metadata, annotations };
  }
}
