import type { Limits, NamedGroup } from "../../../autoscaler/group-names.js";
import { isFields } from "../../../base/yaml.js";
import type { Document } from "../../../base/yaml.js";
import type { Input } from "../../../cloud/config/documents.js";
import { groupIdOf } from "../../../cloud/config/groups.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import { keys } from "../../../cloud/config/keys.js";
import type { Metadata } from "../../../kube/model.js";
import type { StringMap } from "../../../kube/node.js";

const metadataOf = ({ value }: Document): Partial<Metadata> =>
  isFields(value) && isFields(value.metadata) ? value.metadata : {};

/** An import keeps the cloud's name for a group on its first template. */
export function namedGroups(input: Input): (NamedGroup & { labels: StringMap; desired: number })[] {
  const cloudNames = new Map(
    input.templates
      .map(metadataOf)
      .toReversed()
      .map((metadata) => [
        groupIdOf(metadata, input.settings.grouping),
        metadata.annotations?.[keys.cloudName],
      ]),
  );
  return configOf(input).groups.map(({ id, desired, template: { labels } }) => ({
    id,
    desired,
    labels,
    cloudName: String(cloudNames.get(id) ?? id),
  }));
}

/** A group keeps the size that it starts with, since these limits only bind the autoscaler. */
export function withLimits(input: Input, limits: Map<string, Limits>): Input {
  if (limits.size === 0) return input;
  const groups = new Map(configOf(input).groups.map((group) => [group.id, group]));
  const templates = input.templates.map((document): Document => {
    const metadata = metadataOf(document);
    const id = groupIdOf(metadata, input.settings.grouping) ?? "";
    const own = limits.get(id);
    if (!own) return document;
    const sizes = { [keys.min]: own.min, [keys.max]: own.max, [keys.desired]: groups.get(id)?.desired ?? 0 };
    const annotations = {
      ...metadata.annotations,
      ...Object.fromEntries(Object.entries(sizes).map(([key, count]) => [key, String(count)])),
    };
    return { ...document, value: { ...(document.value as object), metadata: { ...metadata, annotations } } };
  });
  const moved = [...limits].filter(
    ([id, { min, max }]) => min !== groups.get(id)?.min || max !== groups.get(id)?.max,
  );
  const simulation = { groups: Object.fromEntries(moved.map(([id]) => [id, { topUp: false }])) };
  return patched({ ...input, templates }, { simulation }, input.config.source);
}
