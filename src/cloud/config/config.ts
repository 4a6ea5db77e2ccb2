import { InputError, shorten } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import { sumOf } from "../../base/sum.js";
import { someOf } from "../../base/wording.js";
import type { Document } from "../../base/yaml.js";
import { noDevicesFromZero, optionCaveats } from "./autoscaler-fit.js";
import { checkQuirks } from "./check-quirks.js";
import { buildShapes, checkUsable } from "./groups.js";
import type { GroupSpec, Shape, Shapes } from "./groups.js";
import { limits } from "./limits.js";
import { offeringsOf, zoneOf } from "./offerings.js";
import type { OfferingContext } from "./offerings.js";
import type { Settings } from "./settings.js";
import { mergeBehaviours } from "./simulation.js";
import type { Behaviour, Quota } from "./simulation.js";
import { templateWarnings, unusedWarnings } from "./template-warnings.js";
import { parseSizes } from "./template.js";

/** Everything the provider needs to run: settings, and groups with their simulation resolved. */
export interface Config {
  settings: Settings;
  groups: GroupSpec[];
  quotas: Quota[];
  /** The templates that shape a group, with their equipment. */
  usedDocuments: Document[];
  /** Some template's CSINode limits the volumes of a node. */
  hasAttachLimits: boolean;
  warnings: string[];
}

const maxWarnings = 100;

export const zonesOf = (groups: GroupSpec[]): Set<string> =>
  new Set(groups.flatMap(({ offerings }) => offerings.flatMap(({ place }) => zoneOf(place) || [])));

function groupOf(id: string, shapes: Shapes, behaviour: Behaviour, context: OfferingContext): GroupSpec {
  const { warnings, field } = context;
  const sizes = parseSizes(shapes[0].template.annotations, shapes[0].where, behaviour.topUp !== false);
  function use(shape: Shape): void {
    const { where, startupTaints, equipment } = shape;
    context.use(shape);
    for (const { key } of startupTaints) {
      if (!behaviour.startupTaints?.some((each) => each.key === key))
        warnings.push(
          `${where}: the start-up taint ${key} is left out, as nothing would lift it; for nodes that carry it a while, list it in the simulation's startupTaints`,
        );
    }
    if (equipment.slices.length > 0 && sizes.min === 0)
      warnings.push(
        `${where}: a DRA group cannot start from zero: ${noDevicesFromZero}. Give it a min-count of 1`,
      );
  }
  const offerings = offeringsOf(shapes, behaviour, { ...context, use });
  const placed = sumOf(offerings, ({ desired }) => desired);
  if (placed > sizes.desired)
    warnings.push(
      `${field}.offerings: desired adds up to ${placed}, but the group starts with its desired-count of ${sizes.desired}`,
    );

  if (
    behaviour.pricePerHour &&
    offerings.every(({ entry }) => entry.pricePerHour) &&
    !field.endsWith(".defaults")
  )
    warnings.push(`${field}: the group's pricePerHour has no effect, as each of its offerings has its own`);
  const [{ template, equipment }] = offerings;
  return { id, template, equipment, offerings, behaviour, ...sizes };
}

export function buildConfig(settings: Settings, templates: Document[], maxNodes: number): Config {
  const { source, simulation } = settings;
  const refuse = (problem: string): InputError => new InputError(`${source}: ${problem}`);
  const warnings = [...settings.warnings];
  const behaviours = new Map(Object.entries(simulation.groups));
  const groups: GroupSpec[] = [];
  // A template's name stands for all of its zonal groups.
  const idsByName = new Map<string, string[]>();
  const register = (name: string, ids: string[]): void => {
    if (idsByName.has(name))
      throw refuse(`simulation: zones give two groups the name "${name}"; rename one.`);
    idsByName.set(name, ids);
  };

  const used = new Set<Shape>();
  for (const [name, shapes] of buildShapes(settings, templates, warnings)) {
    const behaviour = mergeBehaviours(simulation.defaults, behaviours.get(name));
    if (groups.length + (behaviour.zones?.length || 1) > limits.groups) {
      throw refuse(
        `more than the limit of ${limits.groups} groups; use a grouping key with fewer values, or fewer zones.`,
      );
    }
    function use(shape: Shape): void {
      if (used.has(shape)) return;
      used.add(shape);
      checkUsable(name, shape);
      for (const warning of templateWarnings(shape.template, settings.gpuLabel))
        warnings.push(`${shape.where}: ${warning}`);
    }
    // It gives the sizes, also where it is not offered.
    use(shapes[0]);
    const zones = behaviour.zones?.length ? behaviour.zones : [undefined];
    const idIn = (zone: string | undefined): string => (zone ? `${name}-${zone}` : name);
    register(name, zones.map(idIn));
    for (const zone of zones) {
      const id = idIn(zone);
      if (zone && behaviours.get(id)?.zones)
        throw refuse(`simulation.groups.${id}.zones: set zones on "${name}" instead.`);
      if (zone) register(id, [id]);
      const owner = [id, name].find((each) => behaviours.get(each)?.offerings);
      const field = `${source}: simulation.${owner ? `groups.${owner}` : "defaults"}`;
      const context = { field, groupingKey: settings.grouping.key, zone, use, warnings };
      groups.push(groupOf(id, shapes, mergeBehaviours(behaviour, behaviours.get(id)), context));
    }
    warnings.push(...unusedWarnings(name, shapes, used));
  }
  const withCsiNode = [...used].find(({ equipment }) => equipment.csiDrivers);
  if (withCsiNode && settings.skipCsiNode)
    warnings.push(`${source}: nodes.skipCSINode has no effect, as ${withCsiNode.where} has a CSINode`);
  // With CSI-aware scheduling, one node without a CSINode aborts every loop.
  if (withCsiNode || !settings.skipCsiNode) for (const { equipment } of used) equipment.csiDrivers ??= [];

  const zones = zonesOf(groups);
  const stray = Object.keys(simulation.zones).find((zone) => !zones.has(zone));
  if (stray !== undefined)
    throw refuse(
      `simulation.zones: no group is in zone "${stray}"; there are: ${someOf([...zones], 10) || "none"}. Rename or remove it.`,
    );

  const resolve = (name: string, field: string): string[] => {
    const ids = idsByName.get(name);
    if (ids) return ids;
    throw refuse(
      `${field}: there is no group "${name}"; the nearest is "${nearest(name, idsByName.keys())}". Rename or remove it.`,
    );
  };
  const byId = new Map(groups.map((group) => [group.id, group]));
  checkQuirks(simulation.defaults, groups, `${source}: simulation.defaults`);
  for (const [name, behaviour] of behaviours) {
    const own = resolve(name, "simulation.groups").flatMap((id) => byId.get(id) ?? []);
    checkQuirks(behaviour, own, `${source}: simulation.groups.${name}`);
  }
  const quotas = Object.entries(simulation.quotas).map(([name, quota]) => ({
    ...quota,
    name,
    groups: [...new Set(quota.groups.flatMap((group) => resolve(group, `simulation.quotas.${name}.groups`)))],
  }));

  const initial = sumOf(groups, ({ desired }) => desired);
  if (initial > maxNodes) {
    throw refuse(
      `min-count and desired-count add up to ${initial} nodes; lower them, or raise --max-nodes (${maxNodes}).`,
    );
  }
  for (const { id, min, behaviour } of groups) {
    if (min > (behaviour.capacity ?? Infinity)) {
      warnings.push(
        `${source}: group "${id}" has min-count ${min} but capacity ${behaviour.capacity}, so it stays below its minimum`,
      );
    }
  }
  for (const { text, flag } of optionCaveats(groups)) if (!flag) warnings.push(`${source}: ${text}`);
  const distinct = [...new Set(warnings)];
  const more =
    distinct.length > maxWarnings
      ? [`${source}: ${distinct.length - maxWarnings} more warnings are not shown`]
      : [];
  return {
    settings,
    groups,
    quotas,
    usedDocuments: [...used].flatMap(({ documents }) => documents),
    hasAttachLimits: [...used].some(({ equipment }) =>
      equipment.csiDrivers?.some(({ allocatable }) => allocatable),
    ),
    warnings: [...distinct.slice(0, maxWarnings).map(shorten), ...more],
  };
}
