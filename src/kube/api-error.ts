import type { V1Status } from "@kubernetes/client-node";

/** A reply from the API server that was not a success. */
export class ApiError extends Error {
  readonly status: number;
  readonly retryAfterMs: number;

  constructor(status: number, body: string, retryAfter?: string) {
    super(`${messageIn(body)} (HTTP ${status})`);
    this.status = status;
    this.retryAfterMs = (Number(retryAfter) || 0) * 1000;
  }
}

function messageIn(body: string): string {
  try {
    return (JSON.parse(body) as V1Status).message ?? body.slice(0, 200);
  } catch {
    // Proxies answer in plain text or HTML.
    return body.slice(0, 200).trim();
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** False only if the API server understood the request and said no. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500 || hasStatus(error, 401, 408, 429);
}

/** Trouble that any request would meet. A 500 is not: it is also what a broken webhook gives for some objects. */
export function isServerWide(error: unknown): boolean {
  return isTransient(error) && !hasStatus(error, 500);
}

export async function orMissing<Result>(request: Promise<Result>): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** Exponential with jitter, and never shorter than the server asked for. */
export function backoffMs(error: unknown, failures: number, longestMs = 5000): number {
  const ownMs = Math.min(50 * 2 ** failures, longestMs) * (0.5 + Math.random() / 2);
  return ownMs + (error instanceof ApiError ? error.retryAfterMs : 0);
}
