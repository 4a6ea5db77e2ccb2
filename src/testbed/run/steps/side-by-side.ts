import { setMaxListeners } from "node:events";
import type { RunContext } from "./context.js";

/** A context for things that run side by side. Aborting `failing` ends them all. */
export function sideBySide(outer: RunContext): { context: RunContext; failing: AbortController } {
  const failing = new AbortController();
  const signal = AbortSignal.any([outer.signal, failing.signal]);
  // Each of them may be waiting on it, which Node would report as a leak.
  setMaxListeners(0, signal);
  return { context: { ...outer, signal }, failing };
}
