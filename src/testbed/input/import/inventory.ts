import { AutoscalerClues } from "../../../autoscaler/clues.js";
import { InputError, messageOf } from "../../../base/errors.js";
import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import { keys } from "../../../cloud/config/keys.js";
import { parseNode } from "../../../cloud/config/template.js";
import type { KubeNode, Metadata, StringMap } from "../../../kube/node.js";
import { controllerOf } from "../../../kube/pod.js";
import type { SelectorTerm } from "../../../kube/pod.js";
import { keyOf } from "../../../kube/watch.js";
import { essentialTemplate } from "./pod-template.js";
import type { EssentialTemplate, LabelSelector, RawTemplate } from "./pod-template.js";
import { dumpLimits } from "./read-dump.js";

export type OwnerKind = "Deployment" | "StatefulSet" | "DaemonSet" | "Pod";

/** The pods of one controller that are alike. */
export interface Herd {
  kind: OwnerKind;
  namespace: string;
  name: string;
  template: EssentialTemplate;
  pods: { name: string; node: string | undefined; claims: EssentialTemplate["claims"] }[];
}

export interface Controller extends Omit<Herd, "pods"> {
  replicas: number;
}

export interface VolumeFacts {
  driver: string | undefined;
  terms: SelectorTerm[] | undefined;
}

interface Item {
  kind: string;
  metadata: Metadata;
  spec?: Fields;
  status?: { phase?: string };
  value?: number;
  preemptionPolicy?: string;
}

const groupingAnnotation =
  /^cluster\.x-k8s\.io\/owner-|^cluster-autoscaler\.k(wok\.nodegroup|ubernetes\.io)\/|^kwok-grpc-provider\/price/;

/** What a dump holds, each object cut down to its essentials as it arrives. */
export class Inventory {
  readonly nodes = new Map<string, KubeNode>();
  /** The autoscaler's template of each group, from /snapshotz. */
  readonly templates = new Map<string, KubeNode>();
  readonly herds = new Map<string, Herd>();
  readonly controllers = new Map<string, Controller>();
  readonly budgets = new Map<string, { metadata: Metadata; spec: Fields & { selector?: LabelSelector } }>();
  readonly namespaceLabels = new Map<string, StringMap>();
  readonly priorities = new Map<string, { value?: number; preemptionPolicy?: string }>();
  /** By `namespace/claim`. */
  readonly volumes = new Map<string, VolumeFacts>();
  readonly autoscaler = new AutoscalerClues();
  /** What was left out or guessed, with how often. */
  readonly notes = new Map<string, number>();
  private readonly podIds = new Set<string>();
  private readonly groupBy: string | undefined;

  constructor(groupBy: string | undefined) {
    this.groupBy = groupBy;
  }

  get podCount(): number {
    return this.podIds.size;
  }

  readonly note = (what: string): void => void this.notes.set(what, (this.notes.get(what) ?? 0) + 1);

  add(value: Fields, source: string, part?: string): void {
    const name = isFields(value.metadata) ? ` ${String(value.metadata.name)}` : "";
    try {
      if (part === "TemplateNodes")
        this.templates.set(String(value.id), this.essentialNode(value.Node, source));
      else if (part === "NodeList") {
        this.addItem({ ...(value.Node as Item), kind: "Node" }, source);
        for (const pod of (value.Pods ?? []) as Item[]) this.addItem({ ...pod, kind: "Pod" }, source);
      } else if (part) this.addItem({ ...(value as unknown as Item), kind: "Pod" }, source);
      else if (!this.autoscaler.take(value) && isFields(value.metadata))
        this.addItem(value as unknown as Item, source);
    } catch (cause) {
      if (cause instanceof InputError) throw cause;
      throw new InputError(
        `${source}: ${typeof value.kind === "string" ? value.kind : part}${name} is not laid out as Kubernetes writes it (${messageOf(cause)}). Dump it again.`,
        { cause },
      );
    }
  }

  private essentialNode(value: unknown, source: string): KubeNode {
    const { metadata, spec, status } = value as KubeNode;
    const annotations = Object.entries(metadata.annotations ?? {}).filter(
      ([key]) => groupingAnnotation.test(key) || key === this.groupBy,
    );
    const cut = {
      metadata: {
        name: metadata.name,
        labels: metadata.labels,
        annotations: Object.fromEntries(annotations),
      },
      spec,
      status: { allocatable: status?.allocatable ?? status?.capacity },
    };
    if ((spec as { unschedulable?: boolean } | undefined)?.unschedulable)
      this.note("a cordoned node is taken as schedulable");
    return parseNode(cut, `${source}: Node ${metadata.name}`);
  }

  private addItem(item: Item, source: string): void {
    const { kind, metadata, spec = {} } = item;
    const [name, namespace] = [metadata.name, metadata.namespace || "default"];
    if (kind === "Pod") this.addPod(item);
    else if (kind === "Node") this.nodes.set(name, this.essentialNode(item, source));
    else if (kind === "Namespace") this.namespaceLabels.set(name, metadata.labels ?? {});
    else if (kind === "PriorityClass")
      this.priorities.set(name, { value: item.value, preemptionPolicy: item.preemptionPolicy });
    else if (kind === "PodDisruptionBudget")
      this.budgets.set(keyOf(metadata), { metadata: { name, namespace }, spec });
    else if (kind === "PersistentVolume" && isFields(spec.claimRef)) {
      const { csi, nodeAffinity } = spec as {
        csi?: { driver: string };
        nodeAffinity?: { required?: { nodeSelectorTerms: SelectorTerm[] } };
      };
      this.volumes.set(keyOf(spec.claimRef as unknown as Metadata), {
        driver: csi?.driver,
        terms: nodeAffinity?.required?.nodeSelectorTerms,
      });
    } else if (kind === "Deployment" || kind === "StatefulSet" || kind === "DaemonSet") {
      const template = essentialTemplate(spec.template as RawTemplate, () => {});
      this.controllers.set(`${kind}/${namespace}/${name}`, {
        kind,
        namespace,
        name,
        template,
        replicas: Number(spec.replicas ?? 1),
      });
    } else if (/^(HorizontalPodAutoscaler|CronJob|ResourceSlice|CSINode|ResourceQuota)$/.test(kind))
      this.note(`a ${kind} is left out`);
    if (this.nodes.size > dumpLimits.nodes || this.podCount > dumpLimits.pods)
      throw new InputError(
        `${source}: more than the limit of ${dumpLimits.nodes} nodes or ${dumpLimits.pods} pods. Import a part of the cluster.`,
      );
  }

  private ownerOf({ metadata }: Item, node: string | undefined): { kind: OwnerKind; name: string } {
    const owner = controllerOf({ metadata });
    const hash = metadata.labels?.["pod-template-hash"];
    if (!owner) return { kind: "Pod", name: metadata.name };
    if (owner.kind === "StatefulSet" || owner.kind === "DaemonSet")
      return { kind: owner.kind, name: owner.name };
    // A static pod comes with its node, as a DaemonSet's does.
    if (owner.kind === "Node")
      return { kind: "DaemonSet", name: `${metadata.name.replace(`-${node}`, "")}-static` };
    if (owner.kind === "Job") this.note("a Job's pod is kept running, by a Deployment");
    else if (owner.kind !== "ReplicaSet")
      this.note("a pod of a controller that the lab lacks gets a Deployment, so it can be evicted");
    return {
      kind: "Deployment",
      name: hash && owner.name.endsWith(`-${hash}`) ? owner.name.slice(0, -hash.length - 1) : owner.name,
    };
  }

  private addPod(pod: Item): void {
    const { metadata, spec, status } = pod;
    const namespace = metadata.namespace || "default";
    if (this.podIds.has(`${namespace}/${metadata.name}`) || metadata.labels?.[keys.pacePod]) return;
    this.podIds.add(`${namespace}/${metadata.name}`);
    if (metadata.deletionTimestamp || /Succeeded|Failed/.test(status?.phase ?? ""))
      return this.note("a pod that has ended or is terminating is left out");
    const node = spec?.nodeName as string | undefined;
    const { kind, name } = this.ownerOf(pod, node);
    // A DaemonSet's pod always names its node.
    const { claims, ...rest } = essentialTemplate(
      pod as RawTemplate,
      kind === "DaemonSet" ? () => {} : this.note,
    );
    const template = { ...rest, claims: kind === "StatefulSet" ? [] : claims };
    const key = `${kind}/${namespace}/${name} ${kind === "Deployment" ? JSON.stringify(template) : ""}`;
    const herd = this.herds.get(key) ?? { kind, namespace, name, template, pods: [] };
    herd.pods.push({ name: metadata.name, node, claims });
    this.herds.set(key, herd);
  }
}
