import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { readJson } from "../../../base/json-file.js";
import { check } from "../../../base/schema.js";
import { sumOf } from "../../../base/sum.js";
import type { StringMap } from "../../../kube/node.js";

/** Of all the series of one reply, or of one query. */
export const maxReplySamples = 5_000_000;

/** The answer to a range query. */
export interface Reply {
  /** Each of the `values` is for `sampleOf`. */
  series: { labels: StringMap; values: unknown[] }[];
  /** Why the server says that some of it may be missing. */
  partial: string[];
}

const refusalSchema = z.object({ status: z.literal("error"), error: z.string() });

const notAReply = "not a reply of Prometheus; save the whole of what /api/v1/query_range gives";
const replySchema = z.object(
  {
    data: z.object(
      {
        resultType: z.literal("matrix", "not the result of a range query; use /api/v1/query_range"),
        result: z.array(
          z.object({
            metric: z.record(z.string(), z.string()).default({}),
            // The library would copy millions of samples.
            values: z.custom<unknown[]>(Array.isArray, "write a list of times and values"),
          }),
        ),
      },
      notAReply,
    ),
    warnings: z.array(z.string()).nullish(),
    /** VictoriaMetrics says it so. */
    isPartial: z.boolean().optional(),
  },
  notAReply,
);

const mostQuotedCharacters = 300;
const mostQuotedWarnings = 5;

/** Returns a server's words as one short line of plain text. The cut comes last, or it could leave half of a secret. */
function quotable(text: string, secrets: string[]): string {
  const hide = (rest: string): string => secrets.reduce((left, each) => left.replaceAll(each, "..."), rest);
  // An escape sequence can swallow the start of a secret, or split one.
  const line = hide(stripVTControlCharacters(hide(text)).replace(/[\p{C}\s]+/gu, " ")).trim();
  return line.length > mostQuotedCharacters ? `${line.slice(0, mostQuotedCharacters)}...` : line;
}

/** Returns the server's own words, if this is its refusal of a query. */
export function refusalIn(body: unknown, secrets: string[]): string | undefined {
  const { error } = refusalSchema.safeParse(body).data ?? {};
  return error === undefined ? undefined : quotable(error, secrets);
}

/** The `secrets` are taken out of whatever the server says. */
export function parseReply(body: unknown, source: string, secrets: string[] = []): Reply {
  const refusal = refusalIn(body, secrets);
  if (refusal !== undefined)
    throw new InputError(`${source}: the server refused this query (${refusal}). Mend that, and ask again.`);
  const { data, warnings, isPartial } = check(replySchema, body, source, { keepNulls: true });
  if (sumOf(data.result, ({ values }) => values.length) > maxReplySamples)
    throw new InputError(`${source}: more than the limit of ${maxReplySamples} samples; use a longer step.`);
  return {
    series: data.result.map(({ metric, values }) => ({ labels: metric, values })),
    partial: [
      // Those are advice on the query's style.
      ...(warnings ?? [])
        .filter((text) => !text.startsWith("PromQL info"))
        .slice(0, mostQuotedWarnings)
        .map((text) => quotable(text, secrets)),
      ...(isPartial ? ["isPartial is set"] : []),
    ],
  };
}

export const readReply = async (file: string): Promise<Reply> =>
  parseReply(await readJson(file, "Save the reply of Prometheus's /api/v1/query_range."), file);

/** NaN for what is not a number. */
export function sampleOf(written: unknown): [time: number, value: number] {
  const [time, value] = Array.isArray(written) ? (written as unknown[]) : [];
  return [typeof time === "number" ? time : NaN, /\d/.test(String(value)) ? Number(value) : NaN];
}

/** Returns the workload that a series is of, by the labels of kube-state-metrics or of the usual recording rules. */
export function workloadIn(
  labels: StringMap,
): { kind?: string; namespace?: string; name: string } | undefined {
  const { deployment, statefulset, rollout, workload, workload_type: type } = labels;
  // A scrape's own namespace label pushes the series' aside.
  const namespace = labels.exported_namespace ?? labels.namespace;
  if (deployment) return { kind: "Deployment", namespace, name: deployment };
  if (statefulset) return { kind: "StatefulSet", namespace, name: statefulset };
  if (rollout) return { kind: "Rollout", namespace, name: rollout };
  return workload ? { kind: type, namespace, name: workload } : undefined;
}

export const describeLabels = (labels: StringMap): string =>
  `{${Object.entries(labels)
    .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
    .join(", ")}}`;
