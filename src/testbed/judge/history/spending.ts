import { Level } from "./level.js";
import { entryOf } from "./tallies.js";
import { candidateTaint, deletionTaint } from "./tally.js";
import type { NodeLife } from "./tally.js";
import { gpuOf } from "./utilisation.js";
import type { Busy } from "./utilisation.js";

/** The autoscaler's words that name nothing which holds a node. */
const noHolds = new Set([undefined, "utilisation", "scale-down-failed"]);

/** What the unrequested part of a node is spent on: "idle", "unneeded", or the code of what the autoscaler says holds it. */
function useOfRest({ taints, tenants }: NodeLife, busy: Busy | undefined, word: string | undefined): string {
  if (taints.includes(deletionTaint)) return "unneeded";
  if (busy?.isByDaemons && word === "min-size") return word;
  if (busy) return busy.isByDaemons && tenants === 0 ? "daemonset-utilisation" : "idle";
  if (!noHolds.has(word)) return word as string;
  return taints.includes(candidateTaint) ? "unneeded" : "idle";
}

/** What a part of the nodes' price buys. `holders` are the budgets or the group behind a hold. */
export interface Use {
  use: string;
  holders: string[];
}

interface Part extends Use {
  /** The price per hour. */
  level: Level;
}

/** The time for which a node has had the same pods, and its unrequested part the same kind of use. */
interface Spell {
  kind: string;
  changedAt: number;
  /** By part, the price per hour of what the node's pods did not request, in that time alone. */
  rests: Map<Part, Level>;
  requested: number;
}

/** The autoscaler names any one of a node's blockers each time that it looks, so all of them are one kind. */
const kindOf = (use: string): string => (use === "idle" || use === "unneeded" ? use : "held");

/** The nodes' price per hour, split by what it buys. A node is requested as far as its fullest resource is. */
export class Spending {
  readonly parts = new Map<string, Part>();
  /** Each node that is still there has its latest spell. */
  readonly spells = new Map<NodeLife, Spell>();

  seeLaunching(at: number, pricePerHour: number): void {
    const { level } = this.partOf("booting");
    level.add(at, pricePerHour - level.value);
  }

  /** `word` is the autoscaler's latest on the node, and `holders` are those behind that. */
  see(node: NodeLife, at: number, busy: Busy | undefined, word: string | undefined, holders: string[]): void {
    const { requested, allocatable, pricePerHour, goneAt, changedAt } = node;
    const before = this.spells.get(node);
    if (before) {
      this.partOf("requested").level.add(at, -before.requested);
      for (const [{ level }, rest] of before.rests) {
        level.add(at, -rest.value);
        rest.add(at, -rest.value);
      }
    }
    if (goneAt !== undefined) return void this.spells.delete(node);
    const shares = ["cpu", "memory", gpuOf(node) ?? ""].map((name) =>
      allocatable[name] ? (requested[name] ?? 0) / allocatable[name] : 0,
    );
    const used = pricePerHour * Math.min(1, Math.max(0, ...shares));
    const use = useOfRest(node, busy, word);
    const part = this.partOf(use, use === word ? holders : []);
    const kind = kindOf(use);
    const rests =
      before?.kind === kind && before.changedAt === changedAt ? before.rests : new Map<Part, Level>();
    for (const level of [part.level, entryOf(rests, part, () => new Level())])
      level.add(at, pricePerHour - used);
    this.partOf("requested").level.add(at, used);
    this.spells.set(node, { kind, changedAt, rests, requested: used });
  }

  private partOf(use: string, holders: string[] = []): Part {
    return entryOf(this.parts, [use, ...holders].join(" "), () => ({ use, holders, level: new Level() }));
  }
}
