import type { Priorities } from "../../../autoscaler/clues.js";
import { expanders } from "../../../autoscaler/defaults.js";
import { decidingFlags, roleOfFlag } from "../../../autoscaler/flag-roles.js";
import { readFlags } from "../../../autoscaler/flags.js";
import { anonymousName, lastPart, parseNodesFlag, prioritiesFor } from "../../../autoscaler/group-names.js";
import type { Limits, NamedGroup } from "../../../autoscaler/group-names.js";
import { sortFlags } from "../../../autoscaler/lab-flags.js";
import { checkPriorities } from "../../../autoscaler/priorities.js";
import { isSupported } from "../../../autoscaler/releases.js";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import type { Progress } from "../../../base/progress.js";
import type { Input } from "../../../cloud/config/documents.js";
import { namedGroups, withLimits } from "./limits.js";
import type { ValuesFile } from "./values-file.js";

/** What a scenario says of its autoscaler, and the groups that it scales. */
export interface AutoscalerSetup {
  flags: string[];
  version: string | undefined;
  priorities: Priorities | undefined;
  input: Input | undefined;
}

/** What became of a file of values. */
export interface AppliedValues {
  file: string;
  tag: string | undefined;
  parentKey: string | undefined;
  podLimits: Record<"cpu" | "memory", string | undefined>;
  /** The names of those that it has. */
  flags: string[];
  /** By group, as `MIN to MAX`. */
  limits: Record<string, string>;
  /** By name, the settings that may change decisions, and that the lab does not get. A value may be secret. */
  untried: Record<string, { value: string; why: string }>;
}

type Leave = (name: string, value: unknown, why: string) => void;

export const ignoredLabels = "balancing-ignore-label";
const ownWins = "the scenario or --set goes over it";
const whyDropped = {
  crd: "it needs a CRD, in the setup, and a place in autoscaler.flags",
  unknown: "it is not known, or needs what a lab lacks",
  variable: "its value is a variable",
};

function flagsOf({ args, file }: ValuesFile, own: string[], leave: Leave): string[] {
  const [flags, ownNames] = [readFlags(args), readFlags(own).names];
  const { kept, dropped, hasGrpcExpander } = sortFlags(flags);
  for (const [name, reason] of dropped) {
    const hint = roleOfFlag(name) === "unknown" ? `; the nearest is ${nearest(name, decidingFlags)}` : "";
    if (reason !== "wiring") leave(name, flags.all(name), whyDropped[reason] + hint);
  }
  // The autoscaler checks this one only as it starts.
  const stray = (kept.get("expander") ?? [])
    .flatMap((each) => each.split(","))
    .find((each) => !expanders.includes(each));
  if (stray !== undefined)
    throw new InputError(
      `${file}: expander: there is no "${stray}"; the nearest is "${nearest(stray, expanders)}".`,
    );
  if (hasGrpcExpander) leave("the gRPC expander", flags.all("expander"), "a lab has none");
  // The scenario's ignored labels add to the values', as an import has some for the lab's own.
  for (const name of ownNames.filter((each) => each !== ignoredLabels))
    if (kept.delete(name)) leave(name, flags.all(name), ownWins);
  const added = [...kept].flatMap(([name, values]) => values.map((value) => `--${name}=${value}`));
  // The autoscaler refuses the two together.
  return [
    ...added,
    ...own.filter((flag) => !kept.has("balancing-label") || !flag.includes(`-${ignoredLabels}=`)),
  ];
}

function limitsOf({ args, file }: ValuesFile, groups: NamedGroup[], leave: Leave): Map<string, Limits> {
  const limits = new Map<string, Limits>();
  for (const text of readFlags(args).all("nodes")) {
    const listed = parseNodesFlag(text);
    if (!listed || listed.limits.min > listed.limits.max)
      throw new InputError(
        `${file}: autoscalingGroups or --nodes: the entry that comes to "${text}" needs a minSize, a maxSize that is not below it, and a name.`,
      );
    const name = lastPart(listed.name);
    const group =
      groups.find(({ cloudName }) => lastPart(cloudName) === name) ?? groups.find(({ id }) => id === name);
    if (group) limits.set(group.id, listed.limits);
    else leave(`the group ${name}`, listed.limits, "the scenario has no such group");
  }
  return limits;
}

function prioritiesOf(
  { priorities, file }: ValuesFile,
  groups: NamedGroup[] | undefined,
  leave: Leave,
): Priorities | undefined {
  checkPriorities(priorities, `${file}: expanderPriorities`);
  if (!priorities || !groups) return priorities;
  if (groups.some(({ cloudName }) => cloudName === anonymousName))
    throw new InputError(
      `${file}: expanderPriorities: the scenario's groups are anonymised, so no pattern can be matched. Import without --anonymise, or give the priorities with --set 'autoscaler.priorities={50: [group-1]}'.`,
    );
  const mapped = prioritiesFor(priorities, groups);
  for (const [priority, pattern] of mapped.unmatched)
    leave(`the pattern ${pattern}`, priority, "it matches no group of the scenario");
  return mapped.priorities;
}

/** The values, with the scenario's own settings over them. */
export function applyValues(
  values: ValuesFile,
  own: AutoscalerSetup,
  warn: Progress,
): AutoscalerSetup & { values: AppliedValues } {
  const { file, tag, version, priorities, args } = values;
  const untried: AppliedValues["untried"] = {};
  const leave: Leave = (name, value, why) => {
    untried[name] = { value: JSON.stringify(value), why };
    warn(`the values' ${name.replace(/^the /, "")} is not used: ${why}`);
  };
  const groups = own.input && namedGroups(own.input);
  const limits = limitsOf(values, groups ?? [], leave);
  if (tag !== undefined && !isSupported(version)) leave("image.tag", tag, "it names no supported version");
  else if (version && own.version) leave("image.tag", version, ownWins);
  if (priorities && own.priorities) leave("expanderPriorities", priorities, ownWins);
  const short =
    groups?.filter(({ id, desired }) => desired < (limits.get(id)?.min ?? 0)).map(({ id }) => id) ?? [];
  if (short.length > 0 && !readFlags([...args, ...own.flags]).isOn("enforce-node-group-min-size"))
    warn(
      `${file}: minSize is above the starting size of ${short.join(", ")}, and adds no node without enforce-node-group-min-size`,
    );
  if (values.isStopped) leave("replicaCount: 0", 0, "a lab's autoscaler always runs");
  // Most files have these, and they say nothing until they change.
  for (const [name, value] of Object.entries(values.fixtures))
    untried[name] = { value, why: "a lab has no use for it, or it is no key of the chart's" };
  for (const label of readFlags(args).all("balancing-label"))
    if (!groups?.some(({ labels }) => label in labels))
      leave(`the balancing-label ${label}`, "", "no group of the scenario has it");
  return {
    flags: flagsOf(values, own.flags, leave),
    version: own.version ?? (isSupported(version) ? version : undefined),
    priorities: own.priorities ?? prioritiesOf(values, groups, leave),
    input: own.input && withLimits(own.input, limits),
    values: {
      file,
      tag,
      parentKey: values.parentKey,
      podLimits: values.podLimits,
      flags: readFlags(args).names,
      limits: Object.fromEntries([...limits].map(([id, { min, max }]) => [id, `${min} to ${max}`])),
      untried,
    },
  };
}
