import type { MessagePort, Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import type { BirpcReturn } from "birpc";
import { InputError, messageOf } from "../base/errors.js";
import { ApiError } from "./api-error.js";
import type { RequestOptions, Verb } from "./client.js";
import type { Connection } from "./kubeconfig.js";

/** What the Kubernetes thread offers. */
export interface ThreadCalls {
  connect(connection: Connection, isInLab: boolean): void;
  text(verb: Verb, path: string, options: RequestOptions): Promise<string>;
  watchNodes(): Promise<void>;
  watchConfigMaps(namespace: string): Promise<void>;
}

/** What it reports or asks for, in order. Nodes travel as JSON, which is quicker than a structured clone. */
export interface ThreadEvents {
  upsert(node: string): void;
  remove(name: string, uid: string | undefined): void;
  listed(names: Set<string>, version: string): void;
  configMapChanged(name: string): void;
  watchRestarted(reason: "expired" | "error", message: string): void;
  requestFailed(code: string): void;
  reload(): Connection;
}

/** A clone keeps neither an error's class nor its own fields, and callers decide by them. */
interface SentError {
  kind: "api" | "input" | "other";
  fields: object;
}

function pack(error: unknown): SentError {
  const kind = error instanceof ApiError ? "api" : error instanceof InputError ? "input" : "other";
  const { status, retryAfterMs, syscall } = error as Partial<ApiError & NodeJS.ErrnoException>;
  return { kind, fields: { message: messageOf(error), status, retryAfterMs, ...(syscall && { syscall }) } };
}

function unpack({ kind, fields }: SentError): Error {
  const blank = kind === "api" ? new ApiError(0, "{}") : kind === "input" ? new InputError("") : new Error();
  return Object.assign(blank, fields);
}

/** Calls across a thread boundary. Those that come before `schedule` sends them go together, so they cost one wake-up. */
export function openChannel<Remote extends object>(
  port: MessagePort | Worker,
  local: ThreadCalls | ThreadEvents,
  schedule: (send: () => void) => void = setImmediate,
): BirpcReturn<Remote, object> {
  const outbox: unknown[] = [];
  return createBirpc<Remote, object>(local, {
    post(message) {
      if (outbox.push(message) === 1) schedule(() => port.postMessage(outbox.splice(0)));
    },
    on: (receive) => port.on("message", (batch: unknown[]) => batch.forEach((message) => receive(message))),
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: pack(message.e) } : message),
    deserialize: (message: { e?: SentError }) => (message.e ? { ...message, e: unpack(message.e) } : message),
    timeout: -1,
  });
}
