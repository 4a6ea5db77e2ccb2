import { isFields, parseDocuments } from "../base/yaml.js";
import type { Fields } from "../base/yaml.js";
import type { Metadata } from "../kube/node.js";
import { readFlags } from "./flags.js";
import { parseStatus } from "./status.js";

export const clueConfigMaps = ["cluster-autoscaler-status", "cluster-autoscaler-priority-expander"];

/** The flags that shape its decisions. The others wire it to its cloud, and may hold secrets. */
const deciding =
  /^(scan-interval|scale-down-|scale-up-from-zero|expander$|balanc|max-(node|total|empty|graceful|drain|scale|pod-evict|bulk|allocatable|free)|skip-nodes|new-pod|ok-total|ignore-|startup-taint|status-taint|expendable|unremovable|node-delet|node-group-backoff|initial-node|enforce-node|(cores|memory|gpu)-total|min-replica|daemonset-eviction|estimator|cordon-node|memory-difference|frequent-loops|parallel-scale|drain-priority|blocking-system|force-ds)/;

interface Container {
  image?: string;
  command?: string[];
  args?: string[];
}

/** What a dump says of the cluster's own autoscaler. */
export class AutoscalerClues {
  /** By the cloud's name for the group. */
  readonly limits = new Map<string, { min: number; max: number }>();
  flags: Map<string, string[]> | undefined;
  version: string | undefined;
  priorities: Record<string, string[]> | undefined;

  /** True if the value is of use only here. */
  take(value: Fields): boolean {
    const { name } = (value.metadata ?? {}) as Partial<Metadata>;
    if (value.kind === "ConfigMap") {
      const { status, priorities } = (value.data ?? {}) as Fields;
      if (name === clueConfigMaps[0] && typeof status === "string")
        for (const { name: group, minSize: min = 0, maxSize: max } of parseStatus(status).groups)
          if (max !== undefined) this.limits.set(group, { min, max });
      if (name === clueConfigMaps[1]) this.takePriorities(priorities);
      return true;
    }
    if (
      !value.kind &&
      ["extraArgs", "autoscalingGroups", "autoDiscovery", "expanderPriorities", "cloudProvider"].some(
        (key) => key in value,
      )
    ) {
      this.takeHelmValues(value);
      return true;
    }
    const spec = (
      value.kind === "Deployment" ? (value.spec as { template?: Fields }).template?.spec : value.spec
    ) as { containers?: Container[] } | undefined;
    const container = spec?.containers?.find(({ image = "" }) =>
      /(^|\/)cluster-autoscaler(-\w+)?[:@]/.test(image),
    );
    if (container && (value.kind === "Deployment" || !this.flags))
      this.takeArgs([...(container.command ?? []), ...(container.args ?? [])], container.image);
    return false;
  }

  private takePriorities(written: unknown): void {
    const [value] =
      typeof written === "string"
        ? parseDocuments({ name: "the autoscaler's priorities", text: written })
        : [written];
    if (isFields(value) && Object.keys(value).length > 0)
      this.priorities = Object.fromEntries(
        Object.entries(value).map(([priority, patterns]) => [priority, [patterns].flat().map(String)]),
      );
  }

  private takeHelmValues({ extraArgs, autoscalingGroups, expanderPriorities, image }: Fields): void {
    // The chart repeats a flag for keys that end in _1, _2 and so on.
    const args = Object.entries(isFields(extraArgs) ? extraArgs : {}).map(
      ([key, value]) => `--${key.replace(/_\d+$/, "")}=${(value as string | null) ?? true}`,
    );
    const groups = (Array.isArray(autoscalingGroups) ? autoscalingGroups : []) as {
      name: string;
      minSize: number;
      maxSize: number;
    }[];
    this.takeArgs(
      [...args, ...groups.map(({ name, minSize, maxSize }) => `--nodes=${minSize}:${maxSize}:${name}`)],
      isFields(image) ? `:${String(image.tag)}` : "",
    );
    this.takePriorities(expanderPriorities);
  }

  private takeArgs(args: string[], image = ""): void {
    const flags = readFlags(args);
    const names = flags.names.filter((name) => deciding.test(name));
    this.flags = new Map(names.map((name) => [name, flags.all(name)]));
    this.version = /:v?(1\.\d+)\.\d+/.exec(image)?.[1] ?? this.version;
    for (const [, min, max, name = ""] of flags
      .all("nodes")
      .map((each) => /^(\d+):(\d+):(.+)$/.exec(each) ?? []))
      if (name && !this.limits.has(name)) this.limits.set(name, { min: Number(min), max: Number(max) });
  }
}
