import { stringify } from "yaml";
import { anonymousName, patternFor } from "../../autoscaler/group-names.js";
import { digestOf } from "../../base/digest.js";
import { groupBy } from "../../base/order.js";
import { isFields } from "../../base/yaml.js";
import type { Fields } from "../../base/yaml.js";
import type { KubeObject } from "../../kube/objects.js";
import { changeNameOf } from "../input/changes/groups.js";
import { namedGroups } from "../input/values/limits.js";
import type { Evidence } from "./evidence/evidence.js";
import type { Handover } from "./proposals/proposal.js";

/** A file begins with a digest of the rest, by which it is known as ours and as unedited. */
const markOf = (rest: string): string => `# Advice of kwok-grpc-provider, ${digestOf(rest)}.\n`;

export function isHandoverFile(text: string): boolean {
  const rest = text.slice(text.indexOf("\n") + 1);
  return text === markOf(rest) + rest;
}

function fileOf(comment: string, value: unknown): string {
  const rest = `${comment.replace(/^/gm, "# ")}\n${stringify(value, { version: "1.1", lineWidth: 0 })}`;
  return markOf(rest) + rest;
}

/** Joins the parts of two proposals. Containers are the only list in a patch, and go by name. */
function merged(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b))
    return [...groupBy([...a, ...b] as Fields[], ({ name }) => name).values()].map((alike) =>
      alike.reduce<unknown>(merged, {}),
    );
  if (!isFields(a) || !isFields(b)) return b === undefined ? a : b;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, merged(a[key], b[key])]));
}

const patchNameOf = ({ kind, metadata: { namespace, name } }: KubeObject): string =>
  `patches/${[kind, namespace, name].join("_").replace(/[^\w.-]/g, "-")}.yaml`;

/** Returns by name the files that make the changes in the real cluster. */
export function handoverFiles(
  handovers: Handover[],
  { input, config }: Pick<Evidence, "input" | "config">,
): Record<string, string> {
  const cloudNames = new Map(
    namedGroups(input).map(({ id, cloudName }) => [id, cloudName === anonymousName ? id : cloudName]),
  );
  const cloudNameOf = (id: string): string => cloudNames.get(id) ?? id;
  const { flags, priorities, groups, scheduler } = handovers.reduce<unknown>(
    (all, { patches: _patches, byHand: _byHand, ...own }) => merged(all, own),
    {},
  ) as Handover;
  const files: Record<string, string> = {};
  if (flags) {
    const patterns = Object.entries(priorities ?? {}).map(
      ([priority, ids]) => `${priority}: ${JSON.stringify(ids.map((id) => patternFor(cloudNameOf(id))))}\n`,
    );
    files["values.yaml"] = fileOf(
      "Values of the cluster-autoscaler chart. Layer them over yours, or copy them in.",
      {
        extraArgs: flags,
        // As text, the priorities replace the earlier ones, where Helm would merge two maps.
        expanderPriorities: priorities && patterns.join(""),
      },
    );
  }
  if (groups) {
    const listed = config.groups.filter(({ min, max }) => min < max);
    const autoscalingGroups = listed.map((group) => {
      const { min = group.min, max = group.max } = groups[changeNameOf(group, input)] ?? {};
      return { name: cloudNameOf(group.id), minSize: min, maxSize: max };
    });
    files["groups-values.yaml"] = fileOf(
      [
        `The limits of ${Object.keys(groups).join(", ")} change. Set them in your cloud.`,
        ...Object.entries(groups).flatMap(([name, { type }]) =>
          type ? `Those of ${name} are for ${type}, and wrong for today's nodes.` : [],
        ),
        "Use these values only if your release lists its groups. Helm replaces a list whole, so all that can scale are here.",
        "Hold the other groups' limits against your release: an import guesses those that its dump lacks.",
      ].join("\n"),
      { autoscalingGroups },
    );
  }
  if (scheduler) files["scheduler.yaml"] = fileOf("Merge this into kube-scheduler's --config.", scheduler);
  for (const [name, own] of groupBy(
    handovers.flatMap(({ patches = [] }) => patches),
    patchNameOf,
  ))
    files[name] = fileOf(`kubectl patch -f ${name} --patch-file ${name}`, own.reduce<unknown>(merged, {}));
  return files;
}

/** Says where the files may not fit the real cluster. */
export function handoverNotes(
  handovers: Handover[],
  { input }: Pick<Evidence, "input">,
  { changes }: Fields,
): string[] {
  const namesGroups =
    handovers.some(({ priorities, groups }) => priorities ?? groups) &&
    namedGroups(input).every(({ id, cloudName }) => cloudName === id);
  const hasStandIns =
    namedGroups(input).some(({ cloudName }) => cloudName === anonymousName) ||
    /"containers":\[\{"name":"c\d+"/.test(JSON.stringify(handovers));
  return [
    hasStandIns &&
      "The model has stand-ins for some of the cluster's names, and so do the files. Put the real ones in, or import again without --anonymise.",
    namesGroups &&
      !hasStandIns &&
      "Check the groups' names in the files against your cloud's. If the dump did not list the autoscaler's groups, they are only the pools' names.",
    Boolean(changes) && "The scenario's own changes count as today's set-up, and are not in the files.",
  ].filter((note) => typeof note === "string");
}
