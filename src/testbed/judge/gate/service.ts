import { sumOf } from "../../../base/sum.js";
import { plural, someOf } from "../../../base/wording.js";
import { figureTable, hasNeed } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";
import { pathOf } from "../figures/scope.js";
import type { Scope } from "../figures/scope.js";
import type { SetAside } from "../figures/set-aside.js";
import { cutsIn, resourceWords, slackOf, starvedIn, unservedFigures } from "./cuts.js";
import type { Cut, SizingPair } from "./cuts.js";
import { countToDecide } from "./estimate.js";
import { describeDifference, differenceOf } from "./pairing.js";
import type { Pairing } from "./pairing.js";
import type { RelativeVerdict } from "./relative.js";
import type { Difference } from "./standing.js";
import type { Limit, Unproven, Verdict } from "./verdict.js";

/** Whether a gate guards the figure: it has thresholds, but none on this figure for the whole run or for the scope `own`. */
const guards = (limits: Limit[], name: FigureName, own?: Scope): boolean =>
  limits.length > 0 && !limits.some(({ scope, figure }) => figure === name && (!scope || scope === own));

/** The whole run's figures that a gate guards, each with the rise that counts as none. */
const guarded: { name: FigureName; label: string; slack: (baseline: number) => number }[] = [
  { name: "podsNeverBound", label: "no more pods without a node than in the baseline", slack: () => 0 },
  {
    name: "unservedMemoryGiB",
    label: "no more memory unserved than in the baseline",
    slack: (baseline) => slackOf(baseline, 0),
  },
];

const isTrusted = (pairing: Pairing | string): boolean =>
  typeof pairing === "string" || [pairing.baseline, pairing.own].every(({ doubts }) => doubts.length === 0);

function judgeRise(
  name: FigureName,
  scope: Scope,
  rise: Difference,
  trusted: boolean,
): Omit<Verdict, "label"> {
  return {
    title: `${pathOf(scope, name)} is not above the baseline's`,
    verdict: trusted && (rise.interval?.[0] ?? rise.mean) > 0 ? "missed" : "inconclusive",
    met: false,
    trusted,
    detail: `${describeDifference(name, rise, false)}; to allow some, give ${name} a threshold`,
  };
}

function judgeTotal(
  { name, label, slack }: (typeof guarded)[number],
  pairing: Pairing | string,
): RelativeVerdict[] {
  const rise = differenceOf(name, pairing);
  if (!rise || typeof pairing === "string" || rise.mean <= slack(rise.baseline)) return [];
  const judged = judgeRise(name, undefined, rise, isTrusted(pairing));
  // More seeds may show a harm that only some runs have.
  const isOpen = judged.trusted && judged.verdict === "inconclusive";
  const rises = pairing.values.map(({ base, own }) => own - base);
  return [{ ...judged, label, seedsNeeded: isOpen ? countToDecide(rises, pairing.looks) : undefined }];
}

const cutClauses: Record<Cut["kind"], string> = {
  "smaller-requests": ", whose pods request less",
  "unknown-use": ", whose pods request less",
  "too-few-pods": ", which has too few pods",
  unrecorded: "",
};

function judgeCut({ workload, resource, kind, rise }: Cut, trusted: boolean): Verdict {
  const name = unservedFigures[resource];
  const scope = `workloads.${workload}`;
  const label = `no more ${resourceWords[resource]} unserved for ${workload}${cutClauses[kind]}`;
  if (rise) return { ...judgeRise(name, scope, rise, trusted), label };
  return {
    title: `${pathOf(scope, name)} is not above the baseline's`,
    label,
    verdict: "inconclusive",
    met: true,
    trusted,
    detail:
      kind === "unrecorded"
        ? "nothing, as an earlier release did not record the requests; repeat that run"
        : `nothing, as no traffic or usage step gives its ${resourceWords[resource]} use`,
  };
}

/** Returns a verdict for each way in which the variant may serve pods worse than the baseline, and no threshold allows it. */
export function judgeService(
  limits: Limit[],
  pairingOf: (name: FigureName) => Pairing | string,
  pairs: SizingPair[],
  looks: number,
): RelativeVerdict[] {
  const cuts = cutsIn(pairs, looks);
  const cutInCpu = new Set(cuts.flatMap(({ workload, resource }) => (resource === "cpu" ? workload : [])));
  // What a workload asks for is judged as a cut, so this adds only the use of pods that are down.
  const downtime = starvedIn(pairs, looks).flatMap(({ workload, rise }) => {
    const scope = `workloads.${workload}`;
    const isGuarded =
      guards(limits, unservedFigures.cpu, scope) && guards(limits, "unavailablePodSeconds", scope);
    if (!isGuarded || cutInCpu.has(workload)) return [];
    const judged = judgeRise(unservedFigures.cpu, scope, rise, isTrusted(pairingOf(unservedFigures.cpu)));
    return { ...judged, label: `no more CPU unserved than in the baseline for ${workload}` };
  });
  return [
    ...downtime,
    ...cuts.flatMap((cut) => {
      const name = unservedFigures[cut.resource];
      // A threshold cannot allow for a use that its figure leaves out.
      const isGuarded = cut.rise ? guards(limits, name, `workloads.${cut.workload}`) : limits.length > 0;
      return isGuarded ? judgeCut(cut, isTrusted(pairingOf(name))) : [];
    }),
    ...guarded.flatMap((each) => (guards(limits, each.name) ? judgeTotal(each, pairingOf(each.name)) : [])),
  ];
}

/** The figures that are made of pods' times. The counts of pods hold those that are set aside too. */
export const leavesOutSetAside = (name: FigureName): boolean =>
  hasNeed(name, "pods") && ["seconds", "amount"].includes(figureTable[name].unit);

export const describeSetAside = (entries: SetAside[]): string =>
  someOf(entries.map(({ workload, pods }) => `${plural(pods, "pod")} of ${workload}`));

/** A single run has no baseline to show that its hopeless pods are no news, so their absence must not meet a threshold. */
export function unexpectedlySetAside(entries: SetAside[], limits: Limit[]): Unproven[] {
  const unexpected = entries.filter(({ isExpected }) => !isExpected);
  const isFelt = limits.some(({ figure }) => leavesOutSetAside(figure));
  if (unexpected.length === 0 || !isFelt || !guards(limits, "podsNeverBound")) return [];
  const count = sumOf(entries, ({ pods }) => pods);
  return [
    {
      claim: "every pod can run",
      reason: `${describeSetAside(unexpected)} could never run, and no wait counts such pods. If that is expected, add the threshold podsNeverBound: {max: ${count}}`,
    },
  ];
}
