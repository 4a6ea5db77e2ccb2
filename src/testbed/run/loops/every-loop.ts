import { crdFlags } from "../../../autoscaler/crds.js";
import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import type { Input } from "../../../cloud/config/documents.js";
import { callFaultsOf } from "../../input/scenario/provider-input.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { figureTable } from "../../judge/figures/figures.js";
import type { History } from "../../judge/history/history.js";

/** With one of these the autoscaler reads objects that a run does not watch, or keeps timers that it does not know. */
const restlessSwitches = [...crdFlags, "enable-proactive-scaleup", "async-node-groups"];

/** Whether a figure of the autoscaler's loops is asked for, so that none of them may be left out. */
export const measuresLoops = ({ everyLoop, thresholds, relativeThresholds }: Scenario): boolean =>
  everyLoop ||
  [...thresholds, ...relativeThresholds].some(({ figure }) => figureTable[figure].topic === "loop");

/** Whether the autoscaler, as it is set up, does only what a run can foresee, and logs enough to show it. */
export const isForeseeable = ({ tuning: { flags } }: History): boolean =>
  flags.number("v") >= 2 &&
  flags.seconds("node-deletion-candidate-ttl") === 0 &&
  flags.text("grpc-expander-url") === "" &&
  !flags.names.some((name) => roleOfFlag(name) === "unknown" || name === "node-info-cache-expire-time") &&
  !restlessSwitches.some((name) => flags.isOn(name));

export function mayLeaveLoopsOut(scenario: Scenario, input: Input, history: History): boolean {
  const { clock, speedLimit, hasAutoscaler } = history.run;
  // A call that fails or is slow by chance makes each loop differ from the last.
  const isSteady = callFaultsOf(scenario, input).every(
    ([, { latency, errorRate }]) => !latency && !errorRate,
  );
  return (
    hasAutoscaler &&
    clock === "skipping" &&
    speedLimit === undefined &&
    isSteady &&
    !measuresLoops(scenario) &&
    isForeseeable(history)
  );
}
