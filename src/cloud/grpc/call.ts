/** What a handler needs of a gRPC call. */
export interface Call {
  readonly request: Buffer;
  readonly cancelled: boolean;
  getDeadline(): Date | number;
  once(event: "cancelled", listener: () => void): unknown;
}

/** Runs `action` with a signal that aborts when the caller gives up, or so shortly before its deadline that a refusal still reaches it. */
export async function whileAwaited(
  call: Call,
  action: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const leftMs = Math.min(Number(call.getDeadline()) - Date.now(), 3_600_000);
  if (call.cancelled || leftMs <= 0) abort();
  call.once("cancelled", abort);
  const timer = setTimeout(abort, Math.max(0, leftMs - Math.min(500, leftMs / 10)));
  await action(controller.signal).finally(() => clearTimeout(timer));
}
