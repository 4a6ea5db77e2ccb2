export type Refusal =
  | "unknown-group"
  | "bad-request"
  | "above-maximum"
  | "below-minimum"
  | "node-limit"
  | "not-recorded";

/** A request that was refused and changed nothing. */
export class FleetError extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal, message: string, options?: ErrorOptions) {
    super(message, options);
    this.refusal = refusal;
  }
}
