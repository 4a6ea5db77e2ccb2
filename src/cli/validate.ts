import { InputError, messageOf, shorten } from "../base/errors.js";
import { readSource } from "../base/read-source.js";
import { isFields, parseDocuments } from "../base/yaml.js";
import type { Source } from "../base/yaml.js";
import { fitIntoConfigMaps } from "../cloud/config/config-map-form.js";
import { buildConfig } from "../cloud/config/config.js";
import { readFiles } from "../cloud/config/documents.js";
import { slugOf } from "../cloud/fleet/group.js";
import { nodeManifest } from "../cloud/fleet/node-manifest.js";
import { nodePricePerHour } from "../cloud/fleet/pricing.js";
import type { OutputFlags } from "./flags.js";
import { printResult, progress, table } from "./output.js";

interface ValidateFlags extends OutputFlags {
  file: string[];
  name: string;
  configMap: string;
  maxNodes: number;
}

function isScenario(source: Source): boolean {
  const mentions = /\b(steps|sweep|thresholds)\b/.test(source.text);
  return (
    mentions &&
    parseDocuments(source).some(
      (each) => isFields(each) && !each.kind && ["steps", "sweep", "thresholds"].some((key) => key in each),
    )
  );
}

export async function validate(flags: ValidateFlags): Promise<void> {
  const sources = await Promise.all(flags.file.map(readSource));
  const others = sources.filter((source) => !isScenario(source));
  if (others.length === 0)
    return (await import("./validate-scenario.js")).validateScenarios(flags.file, flags);
  if (others.length < sources.length)
    throw new InputError(
      `${others[0]?.name}: has no steps, but another file is a scenario. Check each kind on its own.`,
    );

  const input = readFiles(sources, flags.configMap);
  const { settings, templates } = input;
  const isCluster = settings.readNodesFrom === "cluster";
  const isUncheckable = templates.length === 0 && (isCluster || flags.file.length === 1);
  const offline = `${settings.source}: only the config was checked; to check the groups, add ${isCluster ? "the output of `kubectl get nodes -o yaml`" : "the templates"} with -f`;
  const config = isUncheckable
    ? { groups: [], warnings: [...settings.warnings.slice(0, 100).map(shorten), offline] }
    : buildConfig(settings, templates, flags.maxNodes);
  try {
    if ("usedDocuments" in config && !isCluster) fitIntoConfigMaps(input, config);
  } catch (error) {
    config.warnings.push(messageOf(error));
  }

  const groups = config.groups.map((spec) => {
    const identity = {
      name: `${slugOf(spec.id)}-xxxxx-1`,
      owner: flags.name,
      partition: settings.partitions[0] ?? "",
    };
    const start = {
      now: Date.now(),
      registerReady: false,
      pricePerHour: nodePricePerHour(spec.offerings[0], settings.simulation.rates),
    };
    return {
      id: spec.id,
      min: spec.min,
      max: spec.max,
      desired: spec.desired,
      node: nodeManifest(spec, identity, start),
    };
  });
  printResult(flags, { groups, warnings: config.warnings }, () => {
    for (const warning of config.warnings) progress(`warning: ${warning}`);
    const rows = groups.map(({ id, min, max, desired, node }) => {
      const resources = Object.entries(node.status?.allocatable ?? {}).filter(([, amount]) => amount !== "0");
      return [id, min, max, desired, resources.map((entry) => entry.join("=")).join(" ")];
    });
    return table(["GROUP", "MIN", "MAX", "DESIRED", "ALLOCATABLE"], rows);
  });
}
