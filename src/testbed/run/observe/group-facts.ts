import { parseAmounts } from "../../../base/quantity.js";
import { asAdvertised } from "../../../cloud/config/advertised.js";
import type { Config } from "../../../cloud/config/config.js";
import { zoneOf } from "../../../cloud/config/offerings.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import { nodeManifest } from "../../../cloud/fleet/node-manifest.js";
import { nodePricePerHour } from "../../../cloud/fleet/pricing.js";
import type { GroupFacts } from "../../record/events.js";

export function groupFacts({ groups, settings }: Config, owner: string): GroupFacts[] {
  const identity = { name: "new", owner, partition: settings.partitions[0] ?? "" };
  const { rates, zones } = settings.simulation;
  return groups.map(({ id, min, max, offerings, equipment, behaviour }) => {
    const shapeOf = ({
      template,
    }: Pick<Offering, "template">): Pick<GroupFacts, "labels" | "allocatable"> => ({
      labels:
        nodeManifest({ id, template }, identity, { now: 0, registerReady: false, pricePerHour: 0 }).metadata
          .labels ?? {},
      allocatable: Object.fromEntries(parseAmounts(template.status.allocatable)),
    });
    const limited = Object.entries(zones).flatMap(([zone, { capacity }]) =>
      capacity !== undefined && offerings.some(({ place }) => zoneOf(place) === zone)
        ? [[zone, capacity] as const]
        : [],
    );
    const capacityOf = ({ status }: Offering["template"]): GroupFacts["capacity"] =>
      Object.fromEntries(parseAmounts(status.capacity));
    const shown = behaviour.advertised && asAdvertised(offerings[0].template, behaviour.advertised);
    return {
      id,
      min,
      max,
      ...shapeOf(offerings[0]),
      capacity: capacityOf(offerings[0].template),
      taints: offerings[0].template.taints,
      pricePerHour: nodePricePerHour(offerings[0], rates),
      hasDevices: equipment.slices.length > 0,
      behaviour,
      offerings: behaviour.offerings && offerings.map((each) => ({ place: each.place, ...shapeOf(each) })),
      advertised: shown && {
        ...shapeOf({ template: shown }),
        taints: shown.taints,
        capacity: capacityOf(shown),
      },
      hasGpuLabel: settings.gpuLabel in offerings[0].template.labels || undefined,
      zoneCapacities: limited.length > 0 ? Object.fromEntries(limited) : undefined,
    };
  });
}
