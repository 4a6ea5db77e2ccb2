import { InputError, shorten } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import type { Document } from "../../base/yaml.js";
import { noDevicesFromZero, optionCaveats } from "./autoscaler-fit.js";
import { buildShapes } from "./groups.js";
import type { GroupSpec, Shape } from "./groups.js";
import { limits } from "./limits.js";
import type { Settings } from "./settings.js";
import { mergeBehaviours } from "./simulation.js";
import type { Behaviour, Quota } from "./simulation.js";
import { parseSizes } from "./template.js";
import { labelsInZone } from "./zones.js";

/** Everything the provider needs to run: settings, and groups with their simulation resolved. */
export interface Config {
  settings: Settings;
  groups: GroupSpec[];
  quotas: Quota[];
  /** The templates that shape a group, with their equipment. */
  usedDocuments: Document[];
  warnings: string[];
}

const maxWarnings = 100;

function inZone(shape: Shape, zone: string, { grouping }: Settings, warnings: string[]): Shape {
  const { labels, dropped } = labelsInZone(shape.template.labels, zone, grouping.key);
  for (const key of dropped)
    warnings.push(
      `${shape.where}: label ${key} names the template's own zone, so the other zones' groups go without it`,
    );
  return { ...shape, id: `${shape.id}-${zone}`, template: { ...shape.template, labels } };
}

function groupOf(
  { id, template, equipment, where, startupTaints }: Shape,
  behaviour: Behaviour,
  warnings: string[],
): GroupSpec {
  const sizes = parseSizes(template.annotations, where, behaviour.topUp !== false);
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
  return { id, template, equipment, behaviour, ...sizes };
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

  const shapes = buildShapes(settings, templates, warnings);
  // With CSI-aware scheduling, one node without a CSINode aborts every loop.
  if (shapes.some(({ equipment }) => equipment.csiDrivers))
    for (const { equipment } of shapes) equipment.csiDrivers ??= [];
  for (const base of shapes) {
    const behaviour = mergeBehaviours(simulation.defaults, behaviours.get(base.id));
    if (groups.length + (behaviour.zones?.length || 1) > limits.groups) {
      throw refuse(
        `more than the limit of ${limits.groups} groups; use a grouping key with fewer values, or fewer zones.`,
      );
    }
    const zonal = (behaviour.zones ?? []).map((zone) => inZone(base, zone, settings, warnings));
    const members = zonal.length > 0 ? zonal : [base];
    register(
      base.id,
      members.map(({ id }) => id),
    );
    for (const { id } of zonal) {
      if (behaviours.get(id)?.zones)
        throw refuse(`simulation.groups.${id}.zones: set zones on "${base.id}" instead.`);
      register(id, [id]);
    }
    for (const shape of members)
      groups.push(groupOf(shape, mergeBehaviours(behaviour, behaviours.get(shape.id)), warnings));
  }

  const resolve = (name: string, field: string): string[] => {
    const ids = idsByName.get(name);
    if (ids) return ids;
    throw refuse(
      `${field}: there is no group "${name}"; the nearest is "${nearest(name, idsByName.keys())}". Rename or remove it.`,
    );
  };
  for (const name of behaviours.keys()) resolve(name, "simulation.groups");
  const quotas = Object.entries(simulation.quotas).map(([name, quota]) => ({
    ...quota,
    name,
    groups: [...new Set(quota.groups.flatMap((group) => resolve(group, `simulation.quotas.${name}.groups`)))],
  }));

  const initial = groups.reduce((sum, { desired }) => sum + desired, 0);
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
    usedDocuments: shapes.flatMap(({ documents }) => documents),
    warnings: [...distinct.slice(0, maxWarnings).map(shorten), ...more],
  };
}
