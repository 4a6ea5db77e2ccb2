import { defaultsOf } from "../../../autoscaler/defaults.js";
import { meaningOf, readFlags } from "../../../autoscaler/flags.js";
import { takesKeys } from "../../../autoscaler/lab-flags.js";
import { parseQuantity } from "../../../base/quantity.js";
import type { AppliedValues, AutoscalerSetup } from "./apply-values.js";

/** A setting in which two files of values differ. */
export interface Change {
  setting: string;
  from: string;
  to: string;
  /** Why no lab can try it. */
  untried?: string;
}

export type Configured = Omit<AutoscalerSetup, "input"> & { values: AppliedValues };

const unset = "not set";
const isRepeatable = (name: string): boolean =>
  takesKeys.test(name) || /^(gpu-total|startup-taint-prefix|bypassed-scheduler-names)$/.test(name);

function flagIn({ flags, version }: Configured, name: string): { shown: string; meaning: string } {
  const given = readFlags(flags).all(name);
  const text = isRepeatable(name) ? [...new Set(given)].sort().join(" ") : (given.at(-1) ?? "");
  if (given.length > 0) return { shown: text, meaning: meaningOf(text) };
  const standard = defaultsOf(version)[name];
  return standard
    ? { shown: `${standard} (default)`, meaning: meaningOf(standard) }
    : { shown: unset, meaning: unset };
}

function settingsOf({ version, priorities = {}, values }: Configured): Record<string, string | undefined> {
  const plain = (pattern: string): string => pattern.replace(/^\^(.*)\$$/, "$1").replaceAll("\\.", ".");
  return Object.fromEntries([
    ["version", version],
    ...Object.entries(priorities).map(([priority, patterns]) => [
      `priority ${priority}`,
      patterns.map(plain).sort().join(", ") || undefined,
    ]),
    ...Object.entries(values.limits).map(([id, limits]) => [`size of ${id}`, limits]),
  ]) as Record<string, string | undefined>;
}

/** An autoscaler that runs out of memory or CPU adds nodes late or never, and a lab's has no limit. */
function lowerLimits(base: AppliedValues, other: AppliedValues): Change[] {
  const amountOf = (text: string): number => (text === unset ? Infinity : (parseQuantity(text) ?? 0));
  return (["cpu", "memory"] as const).flatMap((resource) => {
    const [from = unset, to = unset] = [base.podLimits[resource], other.podLimits[resource]];
    const untried = "a lab's autoscaler has no limit";
    return amountOf(to) < amountOf(from)
      ? { setting: `resources.limits.${resource}`, from, to, untried }
      : [];
  });
}

/** `isPinned` if an option names the program, whatever version the values have. */
export function changesBetween(base: Configured, other: Configured, isPinned: boolean): Change[] {
  const flags = [...new Set([base, other].flatMap((each) => readFlags(each.flags).names))]
    .sort()
    .flatMap((setting): Change[] => {
      const [from, to] = [flagIn(base, setting), flagIn(other, setting)];
      const change = { setting, from: from.shown, to: to.shown };
      if (from.meaning !== to.meaning) return [change];
      // The scenario may be older than the baseline's file, which may have dropped the flag since.
      const isBorrowed =
        readFlags(base.flags).names.includes(setting) && !base.values.flags.includes(setting);
      const untried = "the baseline has it only from the scenario; remove it there, or add it to both files";
      return isBorrowed && other.values.flags.includes(setting) ? [{ ...change, untried }] : [];
    });
  const [before, after] = [settingsOf(base), settingsOf(other)];
  const others = Object.keys({ ...before, ...after }).flatMap((setting): Change[] => {
    const [from = unset, to = unset] = [before[setting], after[setting]];
    const untried =
      setting === "version" && isPinned
        ? "--autoscaler goes over it"
        : setting.startsWith("size of") && (from === unset || to === unset)
          ? "the lab's groups are the scenario's"
          : undefined;
    return from === to ? [] : [{ setting, from, to, untried }];
  });
  const [left, right] = [base.values.untried, other.values.untried];
  const untried = Object.entries({ ...left, ...right }).flatMap(([setting, { why }]): Change[] => {
    const [from, to] = [left[setting], right[setting]];
    if (from?.value === to?.value) return [];
    return [
      { setting, from: from ? "set" : unset, to: to ? (from ? "changed" : "set") : unset, untried: why },
    ];
  });
  const [from, to] = [base.values.tag, other.values.tag];
  const isPatched =
    from && to && from !== to && base.version === other.version && !(left["image.tag"] ?? right["image.tag"]);
  const patch = isPatched
    ? [{ setting: "image.tag", from, to, untried: "a lab tells only minor versions apart" }]
    : [];
  const [above, below] = [base.values.parentKey, other.values.parentKey];
  const moved =
    above && below && above !== below
      ? [
          {
            setting: "the parent chart's key",
            from: above,
            to: below,
            untried: "only Helm knows which it reads",
          },
        ]
      : [];
  return [...flags, ...others, ...patch, ...moved, ...lowerLimits(base.values, other.values), ...untried];
}
