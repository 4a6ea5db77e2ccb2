import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { readSource } from "../../../base/read-source.js";
import { check, strict } from "../../../base/schema.js";
import { parseDocuments } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import type { Loading } from "./step.js";

export const schedulerKind = {
  apiVersion: "kubescheduler.config.k8s.io/v1",
  kind: "KubeSchedulerConfiguration",
} as const;

export const schedulerSchema = strict({
  scoring: z
    .enum(["LeastAllocated", "MostAllocated"], "write LeastAllocated or MostAllocated")
    .describe("LeastAllocated, the default, spreads pods; MostAllocated packs them"),
  config: z.string().describe("a file that holds a KubeSchedulerConfiguration"),
})
  .partial()
  .refine(
    ({ scoring, config }) => scoring === undefined || config === undefined,
    "give either scoring or config; a config sets its own scoring",
  );

const configSchema = z.looseObject({
  apiVersion: z.literal(schedulerKind.apiVersion, `write ${schedulerKind.apiVersion}`),
  kind: z.literal(schedulerKind.kind, `write ${schedulerKind.kind}`),
  profiles: z.array(z.looseObject({ schedulerName: z.string().optional() })).optional(),
});

export const scoringBy = (type: string): Fields => ({
  profiles: [{ pluginConfig: [{ name: "NodeResourcesFit", args: { scoringStrategy: { type } } }] }],
});

/** The scheduler's configuration, or undefined for the stock one. The scheduler itself checks the rest as it starts. */
export async function resolveScheduler(
  { scoring, config }: z.output<typeof schedulerSchema>,
  { pathOf, warn }: Pick<Loading, "pathOf" | "warn">,
): Promise<Fields | undefined> {
  if (config === undefined) return scoring && scoringBy(scoring);
  const file = pathOf(config);
  const documents = parseDocuments(await readSource(file));
  if (documents.length !== 1)
    throw new InputError(`${file}: holds ${documents.length} documents; keep one ${schedulerKind.kind}.`);
  const written = check(configSchema, documents[0], file);
  const names = written.profiles?.map(({ schedulerName = "default-scheduler" }) => schedulerName) ?? [];
  if (names.length > 0 && !names.includes("default-scheduler"))
    warn(`${file}: profiles: none is default-scheduler, so a pod that names no scheduler stays pending`);
  return written;
}
