import type { Behaviour, Delay, Simulation } from "./simulation.js";

function faster<Time extends Delay | undefined>(time: Time, speed: number): Time {
  if (typeof time !== "object") return (time === undefined ? time : Number(time) / speed) as Time;
  return Object.fromEntries(Object.entries(time).map(([key, ms]) => [key, ms / speed])) as Time;
}

/** Divides those of `keys` that are set. An absent key must stay absent, or it would hide a default. */
function withFaster<Fields extends object>(fields: Fields, keys: (keyof Fields)[], speed: number): Fields {
  const entries = keys
    .filter((key) => fields[key] !== undefined)
    .map((key) => [key, faster(fields[key] as Delay, speed)]);
  return { ...fields, ...(Object.fromEntries(entries) as object) };
}

function fasterBehaviour(behaviour: Behaviour, speed: number): Behaviour {
  const { startupTaints, resourceDelay, interruption, autoscalingOptions: options } = behaviour;
  return {
    ...withFaster(behaviour, ["bootDelay", "readyDelay", "deleteDelay", "listDelay"], speed),
    ...(startupTaints && { startupTaints: startupTaints.map((taint) => withFaster(taint, ["for"], speed)) }),
    ...(resourceDelay && { resourceDelay: withFaster(resourceDelay, Object.keys(resourceDelay), speed) }),
    ...(interruption && { interruption: withFaster(interruption, ["meanLifetime", "notice"], speed) }),
    ...(options && {
      autoscalingOptions: withFaster(
        options,
        ["scaleDownUnneededTime", "scaleDownUnreadyTime", "maxNodeProvisionTime"],
        speed,
      ),
    }),
  };
}

/** The simulation with every time on the machine's clock. */
export function atSpeed(simulation: Simulation): Simulation {
  const { speed, defaults, groups, calls } = simulation;
  if (speed === 1) return simulation;
  return {
    ...simulation,
    defaults: fasterBehaviour(defaults, speed),
    groups: Object.fromEntries(
      Object.entries(groups).map(([id, behaviour]) => [id, fasterBehaviour(behaviour, speed)]),
    ),
    calls: Object.fromEntries(
      Object.entries(calls).map(([method, fault]) => [
        method,
        fault && withFaster(fault, ["latency"], speed),
      ]),
    ),
  };
}
