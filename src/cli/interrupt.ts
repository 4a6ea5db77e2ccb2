/**
 * Aborts on Ctrl-C, SIGTERM or a closed terminal. Later signals are ignored, since npm passes on a Ctrl-C
 * that the terminal has already delivered, and cleaning up must not be cut short by that.
 */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => controller.abort(new Error("interrupted")));
  // Writing to a closed terminal fails.
  process.stderr.on("error", () => {});
  return controller.signal;
}
