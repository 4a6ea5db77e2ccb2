/** How the autoscaler first reports a failed call to the provider. It then repeats the error in each function that it passes through. */
export const failedCallIn = (line: string): { method: string; code: string } | undefined => {
  const [, method, code] = /Error on gRPC call (\w+): rpc error: code = (\w+)/.exec(line) ?? [];
  return method && code ? { method, code } : undefined;
};

/**
 * Whether an error passes on a fault that the scenario gave the provider's calls. `isSlowed` if the call had a simulated
 * latency. The provider knows each call's delay, and itself counts the timeouts that the delay does not explain.
 */
export const isSimulated = (error: string, isSlowed: boolean): boolean =>
  error.includes("desc = simulated ") || (isSlowed && error.includes("code = DeadlineExceeded"));

/** By method, the errors that follow a failed call and do not quote it. */
const aftermaths = Object.entries({
  NodeGroups: /group size not found|[Nn]o node info for/,
  NodeGroupTargetSize: /group size not found/,
  NodeGroupGetOptions:
    /Couldn't get autoscaling options|retrieve maxNodeProvisionTime|Error trying to get ScaleDown/,
  NodeGroupTemplateNodeInfo:
    /[Nn]o node info for|failed to get (template node info|node info for node group)/,
});
const aftermathMs = 30_000;

/** Follows the calls that fail in the autoscaler's log, to tell which of its errors the scenario caused. */
export class SimulatedFaults {
  private readonly slowed: ReadonlySet<string>;
  private lastMethod = "";
  private readonly lastFaultMs = new Map<string, number>();

  /** `slowed` are the methods with a simulated latency. */
  constructor(slowed: ReadonlySet<string>) {
    this.slowed = slowed;
  }

  see(message: string, wallMs: number): void {
    const call = failedCallIn(message);
    if (!call) return;
    this.lastMethod = call.method;
    if (isSimulated(message, this.slowed.has(call.method))) this.lastFaultMs.set(call.method, wallMs);
  }

  caused(error: string, wallMs: number): boolean {
    return (
      isSimulated(error, this.slowed.has(this.lastMethod)) ||
      aftermaths.some(
        ([method, wording]) =>
          wording.test(error) && wallMs - (this.lastFaultMs.get(method) ?? -Infinity) < aftermathMs,
      )
    );
  }
}
