import { countGpus, parseAmounts } from "../../base/quantity.js";
import { sumOf } from "../../base/sum.js";
import { offeringAt, zoneOf } from "../config/offerings.js";
import type { Offering, Place } from "../config/offerings.js";
import type { Fleet } from "./fleet.js";
import type { Group } from "./group.js";
import type { LaunchError } from "./instance.js";
import { nodePricePerHour } from "./pricing.js";

/** A capacity, or one resource of a quota. */
interface Limit {
  left: number;
  error: LaunchError;
}

/** An offering, with what one more instance of it takes from each limit. */
interface Choice {
  offering: Offering;
  zone: string;
  needs: [Limit, number][];
}

const resources = ["nodes", "cpu", "gpus"] as const;

function usage({ template }: Offering): Record<(typeof resources)[number], number> {
  const amounts = parseAmounts(template.status.capacity);
  return { nodes: 1, cpu: amounts.get("cpu") ?? 0, gpus: countGpus(amounts) };
}

function sumOver(groups: Iterable<Group>, weigh: (place: Place, group: Group) => number): number {
  let sum = 0;
  for (const group of groups) for (const [place, count] of group.placed) sum += count * weigh(place, group);
  return sum;
}

function leastBy<Item>(items: Item[], measure: (item: Item) => number): Item[] {
  const least = Math.min(...items.map(measure));
  return items.filter((item) => measure(item) === least);
}

// The small term keeps fractional CPUs from rounding an exact fit down.
const obstacleOf = ({ needs }: Choice): LaunchError | undefined =>
  needs.find(([{ left }, amount]) => left + 1e-9 < amount)?.[0].error;

const stockOut = (message: string): LaunchError => ({ code: "STOCKOUT", message, outOfResources: true });

/** Picks the type and zone of launches, one after another. It goes by the fleet as it finds it, and leaves it untouched. */
export class Allocator {
  private readonly fleet: Fleet;
  private readonly limits = new Map<unknown, Limit>();
  private readonly groups = new Map<Group, { choices: Choice[]; counts: Map<string, number> }>();

  constructor(fleet: Fleet) {
    this.fleet = fleet;
  }

  choose(group: Group, name: string, isTopUp: boolean): Offering | LaunchError {
    const { choices, counts } = this.of(group);
    const open = choices.filter((choice) => !obstacleOf(choice));
    const [first, second] = open;
    if (!first) {
      const [error, ...others] = new Set(choices.flatMap((choice) => obstacleOf(choice) ?? []));
      return error && others.length === 0
        ? error
        : stockOut(
            `no offering has room: ${[error, ...others.slice(0, 4)].map((each) => each?.message).join("; ")}`,
          );
    }
    if (!second) return first.offering;
    const isStarting = isTopUp && group.startSize > 0;
    const given =
      isStarting && open.find(({ offering }) => (counts.get(offering.place) ?? 0) < offering.desired);
    if (given) return given.offering;
    const { rates } = this.fleet.config.settings.simulation;
    const even = leastBy(open, ({ zone }) => counts.get(zone) ?? 0).map(({ offering }) => offering);
    const best =
      group.spec.behaviour.allocation === "cheapest"
        ? leastBy(even, (each) => nodePricePerHour(each, rates))
        : even;
    const roll = this.fleet.dice({ groupId: group.id, name })("offering");
    return best[Math.floor(roll * best.length)] ?? first.offering;
  }

  take(group: Group, offering: Offering): void {
    const { choices, counts } = this.of(group);
    const choice = choices.find((each) => each.offering === offering);
    for (const [limit, amount] of choice?.needs ?? []) limit.left -= amount;
    for (const key of [offering.place, zoneOf(offering.place)]) counts.set(key, (counts.get(key) ?? 0) + 1);
  }

  /** `counts` is by place and by zone; only a place holds a slash. */
  private of(group: Group): { choices: Choice[]; counts: Map<string, number> } {
    const known = this.groups.get(group);
    if (known) return known;
    const counts = new Map(group.placed);
    for (const [place, count] of group.placed)
      counts.set(zoneOf(place), (counts.get(zoneOf(place)) ?? 0) + count);
    const choices = group.spec.offerings.map((offering) => ({
      offering,
      zone: zoneOf(offering.place),
      needs: this.needsOf(group, offering),
    }));
    this.groups.set(group, { choices, counts });
    return { choices, counts };
  }

  private needsOf(group: Group, offering: Offering): Choice["needs"] {
    const { fleet } = this;
    const { zones } = fleet.config.settings.simulation;
    const [zone, needs] = [zoneOf(offering.place), [] as Choice["needs"]];
    const need = (
      key: unknown,
      amount: number,
      most: number | undefined,
      used: () => number,
      error: LaunchError,
    ): void => {
      if (most === undefined || amount === 0) return;
      const limit = this.limits.get(key) ?? { left: most - used(), error };
      this.limits.set(key, limit);
      needs.push([limit, amount]);
    };
    const { capacity } = group.spec.behaviour;
    need(
      group,
      1,
      capacity,
      () => group.occupied,
      stockOut(`the group's capacity of ${capacity} is used up`),
    );
    const inZone = Object.hasOwn(zones, zone) ? zones[zone]?.capacity : undefined;
    need(
      `zone ${zone}`,
      1,
      inZone,
      () => sumOver(fleet.groups.values(), (place) => Number(zoneOf(place) === zone)),
      stockOut(`zone ${zone}'s capacity of ${inZone} is used up`),
    );
    const { entry } = offering;
    const siblings = group.spec.offerings.filter((each) => each.entry === entry);
    need(
      siblings[0],
      1,
      entry.capacity,
      () => sumOf(siblings, ({ place }) => group.placed.get(place) ?? 0),
      stockOut(`the capacity of ${entry.capacity} of the offering ${entry.template ?? group.id} is used up`),
    );
    const quotas = fleet.config.quotas.filter(({ groups }) => groups.includes(group.id));
    for (const quota of quotas)
      for (const resource of resources)
        need(
          `quota ${resource} ${quota.name}`,
          usage(offering)[resource],
          quota[resource],
          () =>
            sumOver(
              quota.groups.map((id) => fleet.group(id)),
              (place, { spec }) => usage(offeringAt(spec.offerings, place))[resource],
            ),
          {
            code: "QUOTA_EXCEEDED",
            message: `quota "${quota.name}" allows ${quota[resource]} ${resource}`,
            outOfResources: true,
          },
        );
    return needs;
  }
}
