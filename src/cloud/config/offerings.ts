import { InputError } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import type { Metadata } from "../../kube/model.js";
import type { Equipment } from "./equipment.js";
import type { Shape, Shapes } from "./groups.js";
import { keys } from "./keys.js";
import { limits } from "./limits.js";
import type { Behaviour, WrittenOffering } from "./simulation.js";
import type { Template } from "./template.js";
import { labelsInZone, zoneIn } from "./zones.js";

/** One kind of node in one zone, which the cloud may pick for a launch. A group that lists none has one. */
export interface Offering {
  place: Place;
  template: Template;
  equipment: Equipment;
  pricePerHour: number | undefined;
  /** The entry that it comes from, whose capacity its zones share. */
  entry: WrittenOffering;
  /** How many of the group's desired-count start here. */
  desired: number;
}

/** `TEMPLATE/ZONE`, as the ledger holds it. Only a group that lists its offerings names the template. */
export type Place = string;

export const placeOf = (template = "", zone = ""): Place => `${template}/${zone}`;
const templateOf = (place: Place): string => place.slice(0, place.lastIndexOf("/"));
export const zoneOf = (place: Place): string => place.slice(place.lastIndexOf("/") + 1);

export const placeIn = ({ labels, annotations }: Pick<Metadata, "labels" | "annotations">): Place =>
  placeOf(annotations?.[keys.template], zoneIn(labels));

export interface OfferingContext {
  /** Of the group's settings, for messages. */
  field: string;
  groupingKey: string;
  /** Set for one of the groups that `zones` makes. */
  zone: string | undefined;
  use(shape: Shape): void;
  warnings: string[];
}

function inZone({ template, where }: Shape, zone: string | undefined, context: OfferingContext): Template {
  if (zone === undefined) return template;
  const { labels, dropped } = labelsInZone(template.labels, zone, context.groupingKey);
  for (const key of dropped)
    context.warnings.push(
      `${where}: label ${key} names the template's own zone, so the other zones' ${context.zone ? "groups" : "nodes"} go without it`,
    );
  return { ...template, labels };
}

export function offeringsOf(
  shapes: Shapes,
  behaviour: Behaviour,
  context: OfferingContext,
): [Offering, ...Offering[]] {
  const byPlace = new Map<Place, Offering>();
  for (const [index, entry] of (behaviour.offerings ?? [{}]).entries()) {
    const refuse = (problem: string): InputError =>
      new InputError(`${context.field}.offerings[${index}]${problem}`);
    const { template: name = shapes[0].name, zones = [context.zone], desired = 0 } = entry;
    const shape = shapes.find((each) => each.name === name);
    if (!shape)
      throw refuse(
        `.template: the group has no Node named "${name}"; the nearest is "${nearest(
          name,
          shapes.map((each) => each.name),
        )}". Rename it, or give that Node this group's ${context.groupingKey}.`,
      );
    if (entry.zones && context.zone)
      throw refuse(".zones: the group's own zones already make one group of each; keep one of the two.");
    context.use(shape);
    const counts = new Map(typeof desired === "object" ? Object.entries(desired) : []);
    for (const zone of zones) {
      const template = inZone(shape, zone, context);
      const place = placeOf(behaviour.offerings && name, zoneIn(template.labels));
      if (byPlace.has(place))
        throw refuse(
          `: "${name}" is offered twice in one zone; remove one, or copy the Node under another name.`,
        );
      if (byPlace.size === limits.offerings)
        throw refuse(
          `: more than the limit of ${limits.offerings} in a group, with each zone counted; remove some.`,
        );
      byPlace.set(place, {
        place,
        template: behaviour.offerings
          ? { ...template, annotations: { ...template.annotations, [keys.template]: name } }
          : template,
        equipment: shape.equipment,
        pricePerHour: entry.pricePerHour ?? behaviour.pricePerHour,
        entry,
        desired: typeof desired === "number" ? desired : (counts.get(zoneOf(place)) ?? 0),
      });
      counts.delete(zoneOf(place));
    }
    const [stray] = counts.keys();
    if (stray !== undefined && !context.zone)
      throw refuse(`.desired: "${stray}" is not among its zones; add it there, or remove it here.`);
  }
  return [...byPlace.values()] as [Offering, ...Offering[]];
}

/** What an instance is made from. After an edit its own offering may be gone, and the nearest stands in. */
export function offeringAt(offerings: [Offering, ...Offering[]], place: Place): Offering {
  return (
    offerings.find((each) => each.place === place) ??
    offerings.find((each) => templateOf(each.place) === templateOf(place)) ??
    offerings[0]
  );
}
