import { sumOf } from "../../../base/sum.js";
import { formatPercent, formatTime } from "../../../base/wording.js";
import { figureTable } from "../../judge/figures/figures.js";
import type { FigureName } from "../../judge/figures/figures.js";
import { estimate } from "../../judge/gate/estimate.js";
import type { RelativeThreshold } from "../../judge/gate/relative.js";
import type { Limit } from "../../judge/gate/verdict.js";
import { noticeable } from "../../judge/gate/standing.js";
import type { Result } from "../../judge/result/result-schema.js";
import type { SweepThreshold } from "../../sweep/sweep-result.js";
import { farPast } from "./assessment.js";
import type { Objection, StressWaits } from "./assessment.js";
import { phaseOf, stressPhases } from "./trials.js";
import type { Trials } from "./trials.js";

export type Pairs<Value> = [today: Value, changed: Value][];

interface Means {
  today: number;
  changed: number;
  rise: number;
  /** By seed. */
  rises: number[];
}

/** Returns a figure's means over the seeds. A run without it counts as 0. */
function meansOf<Run>(pairs: Pairs<Run>, valueOf: (run: Run) => number | null | undefined): Means {
  const [today = 0, changed = 0] = ([0, 1] as const).map(
    (side) => sumOf(pairs, (pair) => valueOf(pair[side]) ?? 0) / pairs.length,
  );
  const rises = pairs.map(([a, b]) => (valueOf(b) ?? 0) - (valueOf(a) ?? 0));
  return { today, changed, rise: changed - today, rises };
}

/** Returns an objection if the mean rises by more than the allowance. */
function past({ rise, rises }: Means, allowance: number, text: string): Objection[] {
  const isClear = rises.every((each) => each > allowance) || (estimate(rises).interval?.[0] ?? 0) > 0;
  return rise > allowance ? [{ text, excess: rise / allowance, mayBeLuck: !isClear }] : [];
}

/** A wait may grow by one scan of a stock autoscaler, as luck moves it that much. */
const waitAllowance = (today: number): number => Math.max(10, 0.1 * today);

/** The scenario's thresholds, with a sign or without. */
export type OwnLimits = (Limit & Partial<RelativeThreshold>)[];

const guardsWaits = (own: OwnLimits): boolean =>
  !own.some(({ scope, figure }) => !scope && /wait/i.test(figure));

/** A threshold on money is a goal, and limits no harm. */
export const isGoal = ({ figure }: { figure?: FigureName }): boolean =>
  figure !== undefined && figureTable[figure].unit === "money";

/** Holds pods' times to the limits that apply where the scenario has none of its own. */
export function slowerPods(pairs: Pairs<Result>, own: OwnLimits): Objection[] {
  const wait = meansOf(pairs, ({ figures }) => figures.waitPerNewPod);
  const hours = Math.max(1, (pairs[0]?.[0].figures.duration ?? 0) / 3600);
  const { amount = 0, isShare } = own.find(({ scope, figure }) => !scope && figure === "waitPerNewPod") ?? {};
  const secondsPerPod = 30 + Math.max(0, isShare ? amount * wait.today : amount);
  const isGuarded = (name: string): boolean =>
    !own.some(
      ({ scope, figure }) => figure === "unavailablePodSeconds" && (!scope || scope === `workloads.${name}`),
    );
  // One workload's harm would be lost in the mean of all.
  const workloads = Object.keys(pairs[0]?.[1].workloads ?? {})
    .filter(isGuarded)
    .flatMap((name) => {
      const down = meansOf(pairs, ({ workloads: all }) => all[name]?.unavailablePodSeconds);
      const pods = meansOf(pairs, ({ workloads: all }) => all[name]?.peakPods).today;
      const allowance = Math.max(secondsPerPod * Math.max(pods, 4) * hours, 0.1 * down.today);
      return past(
        down,
        allowance,
        `leaves the pods of ${name} unavailable for ${formatTime(down.rise)} more in all`,
      );
    });
  const waits = past(wait, waitAllowance(wait.today), `makes a new pod wait ${formatTime(wait.rise)} longer`);
  return [...(guardsWaits(own) ? waits : []), ...workloads];
}

export function moreSpot(pairs: Pairs<Result>, spotGroups: string[]): Objection[] {
  const spot = meansOf(pairs, ({ groups }) => sumOf(spotGroups, (id) => groups[id]?.nodeHours ?? 0));
  const { today } = meansOf(pairs, ({ figures }) => figures.nodeHours);
  return past(
    spot,
    0.02 * today,
    `moves ${formatPercent(spot.rise / today)} of the node-hours to spot, which takes --allow spot`,
  );
}

/** The figures of the stretch that the search did not see. */
export type Unseen = Record<"costPerHour" | "waitPerNewPod", number | null>;

export function judgeUnseen(
  pairs: Pairs<Unseen>,
  own: OwnLimits,
): { saving: number; objections: Objection[] } {
  const cost = meansOf(pairs, ({ costPerHour }) => costPerHour);
  const wait = meansOf(pairs, ({ waitPerNewPod }) => waitPerNewPod);
  const share = cost.rise / cost.today || 0;
  const { amount, isShare } =
    own.find(({ scope, figure, side }) => !scope && figure === "waitPerNewPod" && side === "max") ?? {};
  const ownAllowance = amount === undefined ? undefined : amount * (isShare ? wait.today : 1);
  const isLimited = ownAllowance !== undefined || guardsWaits(own);
  const allowance = isLimited ? Math.max(waitAllowance(wait.today), ownAllowance ?? 0) : Infinity;
  const where = "in the stretch that the search did not see";
  return {
    saving: -share,
    objections: [
      ...past(cost, noticeable.money * cost.today, `costs ${formatPercent(share)} more ${where}`),
      // The stretch has few new pods, and the whole load is held to the limit too.
      ...past(wait, allowance, `makes a new pod wait ${formatTime(wait.rise)} longer ${where}`).filter(
        ({ mayBeLuck, excess }) => !mayBeLuck || excess >= farPast,
      ),
    ],
  };
}

/** Spare room that is saved cannot take up a surge. So a pod may wait as long as it takes to get one node, and no longer. */
export function judgeStress(
  pairs: Pairs<Result>,
  { nodeSeconds }: Pick<Trials, "nodeSeconds">,
): { waits: StressWaits[]; objections: Objection[] } {
  const judged = stressPhases.map((phase) => {
    const of = (figure: FigureName): Means =>
      meansOf(pairs, ({ phases }) => phases.find(({ name }) => name === phaseOf(phase))?.figures[figure]);
    const [mean, longest, unserved] = [of("waitPerNewPod"), of("podWaitMax"), of("unservedCpuSeconds")];
    const text = `makes a pod wait up to ${formatTime(longest.changed)} in a ${phase}, and not ${formatTime(longest.today)}`;
    const unknown = {
      text: `cannot be tried in a ${phase}, as that added no pod`,
      excess: 1,
      isUnknown: true,
    };
    return {
      waits: {
        phase,
        mean: [mean.today, mean.changed],
        longest: [longest.today, longest.changed],
        unservedCpuSeconds: [unserved.today, unserved.changed],
      } satisfies StressWaits,
      objections: of("pods").today > 0 ? past(longest, nodeSeconds[phase], text) : [unknown],
    };
  });
  return {
    waits: judged.map(({ waits }) => waits),
    objections: judged.flatMap(({ objections }) => objections),
  };
}

/** Returns the scenario's thresholds and the gate's guards that a variant breaks, and today's set-up does not. One that cannot be judged is left to the end. */
export function brokenLimits(own: SweepThreshold[], today: SweepThreshold[]): Objection[] {
  return own
    .filter(
      (each) => !isGoal(each) && !(each.isInside ?? (each.figure ? each.verdict !== "missed" : each.met)),
    )
    .filter(({ title }) => !today.some((each) => each.title === title && !each.met))
    .map(({ label, detail, verdict, isAlwaysPast }) => ({
      text: `breaks the limit "${label}": ${detail.replace(/; (one seed|about \d|to allow).*/, "")}`,
      excess: 1,
      mayBeLuck: verdict !== "missed" && !isAlwaysPast,
    }));
}
