import { groupBy } from "../../base/order.js";
import { sumOf } from "../../base/sum.js";
import { plural } from "../../base/wording.js";
import { warningOf } from "../judge/result/outage-words.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Mark } from "./chart-data.js";

const mostOfAKind = 2000;

export function outageMarks({ outages }: Result): Mark[] {
  return outages.flatMap((outage) => {
    const { nodes, lost, down } = outage;
    const noticeAt = warningOf(outage);
    const marks: (Mark | false | undefined)[] = [
      lost && { at: lost.from, kind: "trouble", label: `${plural(lost.nodes, "node")} lost` },
      down?.isOver &&
        (down.givenUp > 0
          ? {
              at: down.to,
              kind: "trouble",
              label: `${down.pods - down.givenUp} back, ${down.givenUp} given up`,
            }
          : { at: down.to, kind: "recovery", label: `${plural(down.pods, "pod")} back` }),
      noticeAt !== undefined && {
        at: noticeAt,
        kind: "trouble",
        label: `notice to ${plural(nodes, "node")}`,
      },
    ];
    return marks.filter((mark) => typeof mark === "object");
  });
}

/** Returns each group's part of the losses and notices. */
export function outagePartMarks({ outages }: Result): Mark[] {
  return outages.flatMap((outage) => {
    const noticeAt = warningOf(outage);
    return outage.byGroup.flatMap(({ group, nodes, lost }) => {
      const part = (at: number, label: string): Mark => ({ at, kind: "trouble", label, group, isPart: true });
      return [
        ...(outage.lost && lost > 0 ? [part(outage.lost.from, `${plural(lost, "node")} lost`)] : []),
        ...(noticeAt === undefined ? [] : [part(noticeAt, `notice to ${plural(nodes, "node")}`)]),
      ];
    });
  });
}

/** The outages tell of interruptions in full, unless the result is from before they were kept. */
export const otherFaults = ({ faults, outages }: Result): Result["faults"] =>
  faults.filter(({ label }) => outages.length === 0 || !label.startsWith("interruptions: "));

/** Keeps at most `most` of the items, evenly spaced. */
export const thinned = <Item>(items: Item[], most: number): Item[] =>
  items.filter((_, index) => most > 0 && index % Math.ceil(items.length / most) === 0);

export const isRoutine = (kind: string): boolean => /^(scale-|refusal|eviction|rescale|step)/.test(kind);

/** Lists a run's marks in the order in which they get room for a label. */
export function marksOf(result: Result): Mark[] {
  const { decisions, observed, phases } = result;
  const { worst } = observed ?? {};
  const shown = decisions.filter(({ kind }) => kind !== "eviction" && kind !== "rescale");
  // Each node's removal is a decision, and a single loop of the autoscaler makes several decisions.
  const decided = [
    ...groupBy(shown, ({ at, kind, group }) => `${Math.round(at / 5)} ${kind} ${group}`).values(),
  ].map((alike): Mark => {
    const [{ at, kind, group, reason }] = alike;
    const count = sumOf(alike, (each) => each.count ?? 1);
    const what =
      {
        "scale-up": `+${count}`,
        "scale-down": `-${count}`,
        "failed-removal": `${count} not removed`,
        failure: reason,
      }[kind as string] ?? kind;
    return {
      at,
      kind: isRoutine(kind) ? "routine" : "trouble",
      group,
      isForAll: kind === "halt" || undefined,
      label: `${group ?? ""} ${what}`.trim(),
    };
  });
  const kinds: Mark[][] = [
    outageMarks(result),
    outagePartMarks(result).map((mark) => ({ ...mark, label: `${mark.group}: ${mark.label}` })),
    worst
      ? [
          {
            at: worst.from,
            kind: "trouble",
            group: worst.group,
            label: `${worst.group ?? "it"} differs most`,
          },
        ]
      : [],
    otherFaults(result).map(({ at, label, group }) => ({
      at,
      kind: "trouble",
      group,
      label: group ? `${group} ${label}` : label,
    })),
    decided.filter(({ kind }) => kind === "trouble"),
    phases.map(({ name, start }) => ({ at: start, kind: "phase", label: name, isForAll: true })),
    decided.filter(({ kind }) => kind === "routine"),
  ];
  return kinds
    .flatMap((marks) => thinned(marks, mostOfAKind))
    .map((mark) => ({ ...mark, at: Number(mark.at.toFixed(2)) }));
}

/** Names each mark by its run. What both runs did at the same time is one mark, as one label would hide the other. */
export function joinMarks(runs: [name: string, marks: Mark[]][]): Mark[] {
  const named = runs.flatMap(([name, marks]) => marks.map((mark) => ({ name, mark })));
  const byLabel = groupBy(named, ({ mark }) => `${mark.group} ${mark.label}`);
  return named.flatMap(({ name, mark }) => {
    const alike = runs.length > 1 ? (byLabel.get(`${mark.group} ${mark.label}`) ?? []) : [];
    const isShared = alike.some((other) => other.name !== name && Math.abs(other.mark.at - mark.at) < 2);
    if (isShared && name !== runs[0]?.[0]) return [];
    const whose = isShared ? "both" : name;
    return { ...mark, label: (whose ? `${whose}: ${mark.label}` : mark.label).slice(0, 40) };
  });
}
