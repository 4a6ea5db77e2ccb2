import { Level } from "./level.js";
import { entryOf } from "./tallies.js";
import { candidateTaint, deletionTaint } from "./tally.js";
import type { NodeLife } from "./tally.js";
import { gpuOf } from "./utilisation.js";

/** The autoscaler's words that name nothing which holds a node. */
const noHolds = new Set([undefined, "utilisation", "scale-down-failed"]);

/** What the unrequested part of a node is spent on: "idle", "unneeded", or the code of what the autoscaler says holds it. */
function useOfRest({ taints }: NodeLife, isBusy: boolean, word: string | undefined): string {
  if (taints.includes(deletionTaint)) return "unneeded";
  if (isBusy) return "idle";
  if (!noHolds.has(word)) return word as string;
  return taints.includes(candidateTaint) ? "unneeded" : "idle";
}

/** The nodes' price per hour, split by what it buys. A node is requested as far as its fullest resource is. */
export class Spending {
  readonly parts = new Map<string, Level>();
  private readonly splits = new Map<NodeLife, [part: string, price: number][]>();

  seeLaunching(at: number, pricePerHour: number): void {
    const level = entryOf(this.parts, "booting", () => new Level());
    level.add(at, pricePerHour - level.value);
  }

  /** `word` is the autoscaler's latest on the node. */
  see(node: NodeLife, at: number, isBusy: boolean, word: string | undefined): void {
    const { requested, allocatable, pricePerHour, goneAt } = node;
    const shares = ["cpu", "memory", gpuOf(node) ?? ""].map((name) =>
      allocatable[name] ? (requested[name] ?? 0) / allocatable[name] : 0,
    );
    const used = pricePerHour * Math.min(1, Math.max(0, ...shares));
    const split: [string, number][] = [
      ["requested", used],
      [useOfRest(node, isBusy, word), pricePerHour - used],
    ];
    const add = (part: string, price: number): void =>
      entryOf(this.parts, part, () => new Level()).add(at, price);
    for (const [part, price] of this.splits.get(node) ?? []) add(part, -price);
    if (goneAt !== undefined) return void this.splits.delete(node);
    for (const [part, price] of split) add(part, price);
    this.splits.set(node, split);
  }
}
