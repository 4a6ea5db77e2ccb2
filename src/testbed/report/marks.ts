import { plural } from "../../base/wording.js";
import type { Result } from "../judge/result/result-schema.js";

/** A moment on the charts. Trouble gets a line and a label; the rest gives way to it. */
export interface Mark {
  at: number;
  kind: "trouble" | "recovery" | "phase" | "routine";
  label: string;
  group?: string;
}

const mostOfAKind = 2000;

export function outageMarks({ outages }: Result): Mark[] {
  return outages.flatMap(({ noticeAt, lostAt, nodes, pods, down }) => {
    const isWarned = noticeAt !== undefined && (lostAt ?? Infinity) - noticeAt >= 1;
    const marks: (Mark | false | undefined)[] = [
      lostAt !== undefined && { at: lostAt, kind: "trouble", label: `${plural(nodes, "node")} lost` },
      down?.isOver && { at: down.to, kind: "recovery", label: `${plural(pods, "pod")} back` },
      isWarned && { at: noticeAt, kind: "trouble", label: `notice to ${plural(nodes, "node")}` },
    ];
    return marks.filter((mark) => typeof mark === "object");
  });
}

/** The outages tell of interruptions in full, unless the result is from before they were kept. */
export const otherFaults = ({ faults, outages }: Result): Result["faults"] =>
  faults.filter(({ label }) => outages.length === 0 || !label.startsWith("interruptions: "));

/** Every so many of them, if there are too many. */
export const thinned = <Item>(items: Item[], most: number): Item[] =>
  items.filter((_, index) => most > 0 && index % Math.ceil(items.length / most) === 0);

export const isRoutine = (kind: string): boolean => /^(scale-|refusal|eviction|rescale|step)/.test(kind);

/** In the order in which they get room for a label. */
export function marksOf(prefix: string, result: Result): Mark[] {
  const { decisions, observed, phases } = result;
  const { worst } = observed ?? {};
  const decided = decisions
    .filter(({ kind }) => kind !== "eviction" && kind !== "rescale")
    .map(({ at, kind, group, count = 1, reason }): Mark => {
      const what =
        { "scale-up": `+${count}`, "scale-down": `-${count}`, failure: reason }[kind as string] ?? kind;
      return {
        at,
        kind: isRoutine(kind) ? "routine" : "trouble",
        group,
        label: `${group ?? ""} ${what}`.trim(),
      };
    });
  const kinds: Mark[][] = [
    outageMarks(result),
    worst ? [{ at: worst.from, kind: "trouble", label: `${worst.group ?? "it"} differs most` }] : [],
    otherFaults(result).map(({ at, label }) => ({ at, kind: "trouble", label })),
    decided.filter(({ kind }) => kind === "trouble"),
    phases.map(({ name, start }) => ({ at: start, kind: "phase", label: name })),
    decided.filter(({ kind }) => kind === "routine"),
  ];
  return kinds
    .flatMap((marks) => thinned(marks, mostOfAKind))
    .map((mark) => ({ ...mark, at: Number(mark.at.toFixed(2)), label: (prefix + mark.label).slice(0, 40) }));
}
