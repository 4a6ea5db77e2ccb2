import { InputError } from "../errors.js";
import { buildGroups } from "./groups.js";
import type { Document, GroupSpec } from "./groups.js";
import { keys } from "./keys.js";
import { limits } from "./limits.js";
import { nearest } from "./nearest.js";
import type { StringMap } from "./node.js";
import type { Settings } from "./settings.js";
import { mergeBehaviours } from "./simulation.js";
import type { Quota } from "./simulation.js";

/** Everything the provider needs to run: settings, and groups with their simulation resolved. */
export interface Config {
  settings: Settings;
  groups: GroupSpec[];
  quotas: Quota[];
  warnings: string[];
}

function inZone(group: GroupSpec, zone: string): GroupSpec {
  const labels: StringMap = { ...group.template.labels, [keys.zone]: zone };
  if (keys.oldZone in labels) labels[keys.oldZone] = zone;
  return { ...group, id: `${group.id}-${zone}`, template: { ...group.template, labels } };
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

  for (const base of buildGroups(settings, templates, warnings)) {
    const behaviour = mergeBehaviours(simulation.defaults, behaviours.get(base.id));
    if (groups.length + (behaviour.zones?.length || 1) > limits.groups) {
      throw refuse(
        `more than the limit of ${limits.groups} groups; use a grouping key with fewer values, or fewer zones.`,
      );
    }
    const zonal = (behaviour.zones ?? []).map((zone) => inZone(base, zone));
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
    groups.push(
      ...members.map((group) => ({
        ...group,
        behaviour: mergeBehaviours(behaviour, behaviours.get(group.id)),
      })),
    );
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
  const overridden = groups.filter(({ behaviour }) => behaviour.autoscalingOptions).map(({ id }) => id);
  if (overridden.length > 0) {
    warnings.push(
      `${source}: autoscalingOptions (${overridden.join(", ")}): any override zeroes what the protocol cannot carry: the node start-up time from autoscaler 1.35, and the provision time on 1.27 and 1.28`,
    );
  }
  return { settings, groups, quotas, warnings };
}
