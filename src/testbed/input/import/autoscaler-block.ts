import { priorityConfigMap } from "../../../autoscaler/clues.js";
import { crdFlags } from "../../../autoscaler/crds.js";
import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import { lastKnownPatch } from "../../../autoscaler/releases.js";
import { poolKeys } from "./evidence.js";
import { groupLabel } from "./groups-file.js";
import type { ImportedGroup } from "./groups.js";
import type { Names } from "./names.js";
import type { Notes } from "./notes.js";
import type { RealAutoscaler } from "./real-autoscaler.js";

const takesKeys = /^(balancing-(ignore-)?label|(startup|ignore|status)-taint)$/;
/** Numbers, durations, switches and the autoscaler's own words, which give nothing away. */
const isImpersonal = (value: string): boolean =>
  value
    .split(/[:,]/)
    .every((part) =>
      /^(-?[\d.][\d.numsh]*|true|false|random|most-pods|least-(waste|nodes)|price|priority|binpacking|default-scheduler|)$/i.test(
        part,
      ),
    );

function keptFlags({ flags }: RealAutoscaler, names: Names, notes: Notes): Map<string, string[]> {
  const kept = new Map<string, string[]>();
  if (!flags)
    notes.add(
      "the autoscaler's Deployment or Helm values are not in the dump, so its flags are the defaults",
    );
  for (const name of flags?.names.toSorted() ?? []) {
    const drop = (why: string): void => notes.add(`dropped, ${why}`, { kind: "flag", name });
    let values = flags?.all(name) ?? [];
    if (name === "expander" && values.some((each) => each.includes("grpc"))) {
      notes.add("the gRPC expander is left out of", { kind: "flag", name });
      values = values
        .map((each) =>
          each
            .split(",")
            .filter((word) => word !== "grpc")
            .join(","),
        )
        .filter(Boolean);
    }
    // Its groups and limits are in groups.yaml.
    if (name === "nodes") continue;
    if (roleOfFlag(name) === "wiring") drop("as they only tie the autoscaler to its cloud, cluster and logs");
    else if (crdFlags.includes(name))
      drop(
        "though they can change decisions; to use one, apply its CRD in the setup and add it to autoscaler.flags",
      );
    else if (roleOfFlag(name) !== "deciding")
      drop(
        "though they may change decisions, as they need what a lab lacks or are not known; add any that a lab's autoscaler has to autoscaler.flags",
      );
    else if (values.some((each) => /\$[({]|\{\{/.test(each)))
      drop("though they change decisions, as their value is a variable; add them to autoscaler.flags");
    else if (takesKeys.test(name))
      kept.set(
        name,
        values.map((key) => names.key(key)),
      );
    else if (names.isAnonymous && !values.every(isImpersonal))
      drop("though they change decisions, as their value could give a name away");
    else if (values.length > 0) kept.set(name, values);
  }
  return kept;
}

function compile(pattern: string): RegExp | undefined {
  try {
    return new RegExp(pattern.replace("(?i)", ""), pattern.includes("(?i)") ? "i" : "");
  } catch {
    return undefined;
  }
}

/** The real patterns match the cloud's names, which the lab's groups do not have. */
function prioritiesOf(
  { priorities }: RealAutoscaler,
  groups: ImportedGroup[],
  notes: Notes,
): object | undefined {
  if (!priorities) return undefined;
  const entries = Object.entries(priorities).map(([priority, written]) => {
    const patterns = written.map(compile);
    if (patterns.some((pattern) => !groups.some(({ cloudName }) => pattern?.test(cloudName))))
      notes.add(
        "a pattern matches no group, or cannot be read; if the autoscaler's status is not in the dump, the cloud's names are unknown, so correct autoscaler.priorities",
        { kind: "priority", name: String(Number(priority)) },
      );
    const matching = groups.filter(({ cloudName }) => patterns.some((pattern) => pattern?.test(cloudName)));
    return [priority, matching.map(({ id }) => `^${id.replaceAll(".", "\\.")}$`)];
  });
  return Object.fromEntries(entries) as object;
}

/** A scenario's `autoscaler`. `selected` are the node labels that the groups keep. */
export function autoscalerBlock(
  real: RealAutoscaler,
  groups: ImportedGroup[],
  selected: Set<string>,
  names: Names,
  notes: Notes,
): object {
  const flags = keptFlags(real, names, notes);
  // A cloud's own provider knows to ignore these when it compares groups.
  const cloudKeys = [...selected]
    .filter((key) => poolKeys.includes(key) || /^topology\.(?!kubernetes)/.test(key))
    .sort();
  if (!flags.has("balancing-label"))
    flags.set("balancing-ignore-label", [
      ...new Set([
        ...(flags.get("balancing-ignore-label") ?? []),
        groupLabel,
        ...cloudKeys.map((key) => names.key(key)),
      ]),
    ]);
  if (!real.priorities && flags.get("expander")?.some((each) => each.includes("priority")))
    notes.add(
      `the priority expander prefers no group, as the ConfigMap ${priorityConfigMap} is not in the dump`,
    );
  const version = real.version && lastKnownPatch(real.version) ? real.version : undefined;
  if (!version)
    notes.add(
      `the autoscaler's version ${real.version ? `${real.version} is not supported` : "is not in the dump"}, so the lab picks one`,
    );
  return {
    version,
    flags: Object.fromEntries(
      [...flags].map(([name, values]) => [name, values.length === 1 ? values[0] : values]),
    ),
    priorities: prioritiesOf(real, groups, notes),
  };
}
