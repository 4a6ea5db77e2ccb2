import { status } from "@grpc/grpc-js";
import type { handleUnaryCall, sendUnaryData } from "@grpc/grpc-js";
import { messageOf } from "../../base/errors.js";
import { limits } from "../config/limits.js";
import type { Method, Simulation } from "../config/simulation.js";
import { FleetError } from "../fleet/fleet-error.js";
import type { Refusal } from "../fleet/fleet-error.js";
import { diceFor, drawMs, happens } from "../fleet/random.js";
import type { Call } from "./call.js";
import type { Handlers } from "./handlers.js";
import type { Answer } from "./shortcut/router.js";

export interface DispatchOptions {
  handlers: Handlers;
  simulation(): Simulation;
  /** Told of every call; `error` is set for one that was refused or broke. */
  onCall(method: Method, code: keyof typeof status, seconds: number, error?: unknown): void;
  /** Told of a call that broke, met one of our limits or missed its deadline, unless the simulation asked for that. */
  onMishap?(method: Method): void;
  /** Told of a call that the shortcut answered. */
  onShortcut?(): void;
}

const codes: Record<Refusal, keyof typeof status> = {
  "unknown-group": "NOT_FOUND",
  "bad-request": "INVALID_ARGUMENT",
  "above-maximum": "OUT_OF_RANGE",
  "below-minimum": "FAILED_PRECONDITION",
  "node-limit": "RESOURCE_EXHAUSTED",
  "not-recorded": "UNAVAILABLE",
};

/** A real cloud would have made the other refusals too. */
const mishaps = new Set<keyof typeof status>(["INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED"]);

/** Wraps one method with simulated faults, status codes and measurement. Reads stay synchronous. */
export function dispatch(method: Method, options: DispatchOptions): handleUnaryCall<Buffer, Buffer> {
  const handler = options.handlers[method];
  let faultedCalls = 0;

  function answer(call: Call, respond: sendUnaryData<Buffer>, startedAt: number, isSlowed = false): void {
    const isLate = (): boolean => Date.now() >= Number(call.getDeadline());
    const succeed = (reply: Buffer): void => {
      // The fleet refuses to grow that far, but it cannot refuse nodes that it finds in the cluster.
      if (reply.length > limits.replyBytes)
        return fail(
          new Error(
            "the reply would pass the 4 MiB that the autoscaler accepts; spread the nodes over more groups",
          ),
        );
      respond(null, reply);
      options.onCall(method, "OK", (performance.now() - startedAt) / 1000);
      if (!isSlowed && isLate()) options.onMishap?.(method);
    };
    const fail = (error: unknown): void => {
      const code = error instanceof FleetError ? codes[error.refusal] : "INTERNAL";
      respond({ code: status[code], details: messageOf(error) });
      options.onCall(method, code, (performance.now() - startedAt) / 1000, error);
      // A caller that has gone before its deadline was stopped.
      const isExcused = code === "UNAVAILABLE" && (isSlowed || (call.cancelled && !isLate()));
      if (mishaps.has(code) && !isExcused) options.onMishap?.(method);
    };
    let reply: Buffer | Promise<Buffer>;
    try {
      reply = handler(call);
    } catch (error) {
      return fail(error);
    }
    if (reply instanceof Promise) reply.then(succeed, fail);
    else succeed(reply);
  }

  return (call, respond) => {
    const startedAt = performance.now();
    const { calls, seed } = options.simulation();
    const fault = calls[method];
    if (!fault) return answer(call, respond, startedAt);
    const dice = diceFor(seed, method, ++faultedCalls);
    const delayMs = fault.latency === undefined ? 0 : drawMs(fault.latency, dice, "latency");
    // A shorter delay is not to blame for a missed deadline.
    const isSlowed = delayMs > Math.max(0, Number(call.getDeadline()) - Date.now()) / 2;
    const proceed = (): void => {
      if (!happens(fault.errorRate, dice, "error")) return answer(call, respond, startedAt, isSlowed);
      respond({ code: status[fault.errorCode], details: `simulated ${method} error` });
      options.onCall(method, fault.errorCode, (performance.now() - startedAt) / 1000);
    };
    if (fault.latency === undefined) proceed();
    else setTimeout(proceed, Math.min(delayMs, 2 ** 31 - 1)).unref();
  };
}

/** What the autoscaler asks for each node in each loop. */
export const perNodeMethods = [
  "NodeGroupForNode",
  "NodeGroupGetOptions",
  "NodeGroupTargetSize",
  "NodeGroupTemplateNodeInfo",
] as const;

/** For the shortcut. A call that fails, has a simulated fault or needs more room is left to `dispatch`. */
export function answerAtOnce(method: (typeof perNodeMethods)[number], options: DispatchOptions): Answer {
  return (request, mostBytes) => {
    if (options.simulation().calls[method]) return undefined;
    const startedAt = performance.now();
    try {
      const reply = options.handlers[method]({ request });
      if (reply.length > mostBytes) return undefined;
      options.onShortcut?.();
      options.onCall(method, "OK", (performance.now() - startedAt) / 1000);
      return reply;
    } catch {
      return undefined;
    }
  };
}
