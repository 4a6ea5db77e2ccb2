import { countGpus, formatQuantity, parseAmounts } from "../../../base/quantity.js";
import type { Config } from "../../../cloud/config/config.js";
import { keys } from "../../../cloud/config/keys.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import { nodePricePerHour } from "../../../cloud/fleet/pricing.js";
import type { StringMap } from "../../../kube/node.js";
import { sizeOfType } from "../clouds/instance-sizes.js";
import { guessesIn } from "../prices/apply-prices.js";
import type { Guess } from "../prices/apply-prices.js";
import { nameOfKey, priceKeyOf } from "../prices/price-list.js";
import type { PriceKey, PriceList, PriceRow } from "../prices/price-list.js";

interface Size {
  capacity: StringMap;
  allocatable: StringMap;
}

/** An instance type, as one group would have it. */
export interface NodeType extends PriceKey, Size {
  pricePerHour: number;
  /** The price is a guess. */
  isGuessed: boolean;
  /** The type that its size or its price was worked out from. */
  derivedFrom?: string;
  /** The processor's architecture, if a node of the cluster shows it. */
  arch?: string;
}

const scaled = ["cpu", "memory"] as const;

/** A smaller machine may have addresses for fewer pods, and nothing says that a larger one is set up for more. */
function scaledBy({ capacity, allocatable }: Size, ratio: number): Size {
  const [whole, free] = [parseAmounts(capacity), parseAmounts(allocatable)];
  const pods = String(Math.floor((free.get("pods") ?? 0) * Math.min(1, ratio)));
  const sizes = Object.fromEntries(scaled.map((name) => [name, (whole.get(name) ?? 0) * ratio]));
  return sizedLike({ capacity, allocatable }, sizes, { pods });
}

/** The system keeps the same share of a larger node, and the same amount of a smaller one. Neither flatters a change. */
function sizedLike(like: Size, sizes: Record<string, number>, others: StringMap): Size {
  const [whole, free] = [parseAmounts(like.capacity), parseAmounts(like.allocatable)];
  const size = { capacity: { ...like.capacity, ...others }, allocatable: { ...like.allocatable, ...others } };
  for (const name of scaled) {
    const [before = 0, after = 0] = [whole.get(name), sizes[name]];
    const reserved = (before - (free.get(name) ?? 0)) * Math.max(1, after / before) || 0;
    size.capacity[name] = formatQuantity(name, after);
    size.allocatable[name] = formatQuantity(name, Math.max(0, after - reserved));
  }
  return size;
}

function sizeOfRow({ cpu, memory, gpus = 0, pods }: NonNullable<PriceRow["size"]>, like: Size): Size {
  const own = Object.keys(like.capacity).find((name) => countGpus(new Map([[name, 1]])) > 0);
  return sizedLike(
    like,
    { cpu, memory },
    {
      ...((own ?? gpus > 0) && { [own ?? "nvidia.com/gpu"]: String(gpus) }),
      ...(pods !== undefined && { pods: String(pods) }),
    },
  );
}

/** The types that a group can change to: the cluster's own, those of the price list, and other sizes of the cluster's. */
export class NodeTypes {
  private readonly own: NodeType[];
  private readonly rows: PriceList;

  constructor(config: Config, rows: PriceList, guesses: Guess[]) {
    const guessed = new Set(guessesIn(config, guesses).map(({ type }) => type));
    this.rows = rows;
    this.own = config.groups
      .flatMap(({ offerings }) => offerings)
      .filter(({ template }) => template.labels[keys.instanceType])
      .map((offering) => {
        const { labels, status } = offering.template;
        const key = priceKeyOf(labels, status.capacity);
        return {
          ...key,
          capacity: status.capacity,
          allocatable: status.allocatable,
          pricePerHour: nodePricePerHour(offering, config.settings.simulation.rates),
          isGuessed: offering.pricePerHour === undefined || guessed.has(nameOfKey(key)),
          arch: labels["kubernetes.io/arch"],
        };
      });
  }

  /** The types whose size is given. */
  get names(): string[] {
    const listed = [...this.rows.values()].filter(({ size }) => size);
    return [...new Set([...this.own, ...listed].map(({ instanceType }) => instanceType))];
  }

  /** Returns the type as it would replace this offering, or what is lacking to know it. */
  find(instanceType: string, { template: { labels, status } }: Offering): NodeType | "size" | "price" {
    const current = priceKeyOf(labels, status.capacity);
    const key = { instanceType, capacityType: current.capacityType };
    const isPaidAlike = ({ capacityType }: PriceKey): boolean => capacityType === key.capacityType;
    const named = this.own.filter((each) => each.instanceType === instanceType);
    const row = this.rows.get(nameOfKey(key));
    const listed = [...this.rows.values()].find((each) => each.instanceType === instanceType && each.size);
    const relatives = this.relativesOf(instanceType, current.instanceType);
    const size = named[0] ?? (listed?.size && sizeOfRow(listed.size, status));
    const price =
      named.find(isPaidAlike) ??
      (row && { pricePerHour: row.pricePerHour, isGuessed: row.source === "guessed" });
    const relative = price ? relatives[0] : (relatives.find(isPaidAlike) ?? relatives[0]);
    if (size && price)
      return { ...size, ...key, pricePerHour: price.pricePerHour, isGuessed: price.isGuessed };
    if (!relative) return size ? "price" : "size";
    if (!price && !isPaidAlike(relative)) return "price";
    return {
      ...relative,
      ...(size ?? scaledBy(relative, relative.ratio)),
      ...key,
      pricePerHour: price?.pricePerHour ?? relative.pricePerHour * relative.ratio,
      isGuessed: !size || !price || price.isGuessed,
      derivedFrom: relative.instanceType,
    };
  }

  /** Returns the cluster's other sizes of this family, with the group's own first. The number of GPUs follows no rule. */
  private relativesOf(instanceType: string, current: string): (NodeType & { ratio: number })[] {
    const wanted = sizeOfType(instanceType);
    return this.own
      .flatMap((each) => {
        const size = sizeOfType(each.instanceType);
        const isKin =
          wanted && size?.family === wanted.family && countGpus(parseAmounts(each.capacity)) === 0;
        return isKin ? { ...each, ratio: wanted.cores / size.cores } : [];
      })
      .sort((a, b) => Number(b.instanceType === current) - Number(a.instanceType === current));
  }
}
