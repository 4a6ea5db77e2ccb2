import type { Dispatcher } from "undici";
import { parseDuration } from "../../../base/duration.js";
import { InputError, messageOf } from "../../../base/errors.js";
import { largestJsonBytes } from "../../../base/json-file.js";
import type { Progress } from "../../../base/progress.js";
import { loopbackHosts, proxyFor } from "../../../base/proxy.js";
import { parseReply, refusalIn } from "../trace/prometheus-reply.js";
import { endpointOf, headersFor, headersVariable, tokenVariable, withoutSecrets } from "./access.js";
import { endOf, split } from "./period.js";
import type { Period } from "./period.js";
import type { QueryName } from "./queries.js";
import { blankPast } from "./recording.js";
import type { Past, Recording } from "./recording.js";

/** Prometheus takes 11,000. A day of minutes keeps each reply small, and the server's memory with it. */
export const pointsPerRequest = 1440;

/** How Prometheus, and servers like it, say that a shorter range would do. */
const tooMuch = /maximum resolution|too many (samples|points)|exceed\w* (the )?(max|limit)/i;

const fewestPoints = 20;

const credentials = `Put a bearer token in ${tokenVariable}, or headers in ${headersVariable}.`;

export const parametersOf = (query: string, period: Period): Record<string, string> => ({
  query,
  start: String(period.from),
  end: String(endOf(period)),
  step: String(period.step),
});

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Why an answer is no reply to the query, with the fix. */
function problemWith(status: number, text: string, body: unknown): string | undefined {
  const refusal = refusalIn(body);
  if (status === 401 || status === 403) return `access is refused (HTTP ${status}). ${credentials}`;
  if (status >= 300 && status < 400)
    return `it redirects (HTTP ${status}), perhaps to a login page. Give the API's own URL. ${credentials}`;
  if (status === 429) return "the server limits requests (HTTP 429). Try later, or choose a longer --step.";
  if (status === 404) return "there is no such API (HTTP 404). Give the URL that comes before /api/v1.";
  if (status === 504 || /timed out|deadline exceeded/i.test(refusal ?? ""))
    return `the server gave up on it (${refusal ?? "HTTP 504"}). Choose a longer --step, or a cheaper --query.`;
  if (refusal !== undefined)
    return `the server refused it: ${refusal}. Mend that, or replace it with --query.`;
  if (status !== 200) return `the server answered with HTTP ${status}. Try again when it is well.`;
  if (body !== undefined) return undefined;
  return /^\s*</.test(text)
    ? `the answer is a web page, perhaps for a login. Give the API's own URL. ${credentials}`
    : `the answer is ${text.trim() ? "not JSON" : "empty"}. Check that the URL is that of a Prometheus.`;
}

export interface ServerOptions {
  /** For each request. Default: 2m. */
  timeout?: string;
  progress?: Progress;
}

/** Sends range queries, and nothing else. */
export async function askServer(
  address: string,
  queries: Partial<Record<QueryName, string>>,
  period: Period,
  { timeout = "2m", progress }: ServerOptions,
): Promise<Past> {
  const [endpoint, headers, timeoutMs] = [endpointOf(address), headersFor(address), parseDuration(timeout)];
  if (!timeoutMs) throw new InputError(`--timeout ${timeout}: write a duration, such as 5m.`);
  const { Agent, ProxyAgent, fetch } = await import("undici");
  const proxy = proxyFor(endpoint, loopbackHosts);
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: largestJsonBytes };
  const dispatcher: Dispatcher = proxy ? new ProxyAgent({ uri: proxy.href, ...limits }) : new Agent(limits);

  async function get(query: string, part: Period, source: string): Promise<{ status: number; text: string }> {
    const url = new URL(endpoint);
    for (const [name, value] of Object.entries(parametersOf(query, part))) url.searchParams.set(name, value);
    const signal = AbortSignal.timeout(Math.ceil(Math.min(timeoutMs ?? 0, 2 ** 31 - 1)));
    try {
      // A redirect would take the headers to another host.
      const response = await fetch(url, { dispatcher, headers, signal, redirect: "manual" });
      return {
        status: response.status,
        text: await response.text(),
      };
    } catch (cause) {
      const problem = signal.aborted
        ? `no answer within ${timeout}. Raise --timeout, or choose a longer --step`
        : `${messageOf((cause as Error).cause ?? cause)}. Check the URL, and that the server is up`;
      throw new Error(`${source}: ${problem}.`, { cause });
    }
  }

  async function fill(recording: Recording, query: string): Promise<void> {
    const source = `${endpoint.origin}${endpoint.pathname}, the query "${recording.name}"`;
    for (let parts = split(period, pointsPerRequest); parts[0];) {
      const [part, ...later] = parts;
      const { status, text } = await get(query, part, source);
      if (status !== 200 && status !== 429 && tooMuch.test(text) && part.points > fewestPoints) {
        parts = parts.flatMap((each) => split(each, Math.ceil(part.points / 2)));
        continue;
      }
      const body = parsed(text);
      const problem = problemWith(status, text, body);
      if (problem) throw new Error(`${source}: ${withoutSecrets(problem, headers)}`);
      const { series, partial } = parseReply(body, source);
      recording.add(
        { series, partial: partial.map((each) => withoutSecrets(each, headers)) },
        period.step,
        source,
      );
      parts = later;
    }
  }

  const past = blankPast(period);
  try {
    for (const [name, query] of Object.entries(queries) as [QueryName, string][]) {
      progress?.(`asking for ${name}`);
      await fill(past[name], query);
    }
    return past;
  } finally {
    await dispatcher.destroy();
  }
}
