import type { RunContext } from "./context.js";

/** Resolves as soon as an event has made `holds` true. False if the clock has reached `deadline` first. */
export async function until(
  { clock, events, signal }: RunContext,
  holds: () => boolean,
  deadline: number,
): Promise<boolean> {
  signal.throwIfAborted();
  if (holds()) return true;
  const found = new AbortController();
  let look: NodeJS.Immediate | undefined;
  // One change can be several events, and is looked at whole.
  const onEvent = (): void => {
    look ??= setImmediate(() => {
      look = undefined;
      if (holds()) found.abort();
    });
  };
  const onAbort = (): void => found.abort();
  events.on("event", onEvent);
  signal.addEventListener("abort", onAbort);
  const isFound = await clock.sleepUntil(deadline, found.signal).then(holds, () => true);
  events.off("event", onEvent);
  signal.removeEventListener("abort", onAbort);
  clearImmediate(look);
  signal.throwIfAborted();
  return isFound;
}
