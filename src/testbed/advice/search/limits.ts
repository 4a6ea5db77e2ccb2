import { formatPercent, formatTime } from "../../../base/wording.js";
import { figureTable } from "../../judge/figures/figures.js";
import type { FigureName } from "../../judge/figures/figures.js";
import { noticeable } from "../../judge/gate/standing.js";
import type { Result } from "../../judge/result/result-schema.js";
import type { SweepThreshold } from "../../sweep/sweep-result.js";
import { sumOf } from "../evidence/samples.js";
import type { Objection, StressWaits } from "./assessment.js";
import { phaseOf, stressPhases } from "./trials.js";

export type Pairs<Value> = [today: Value, changed: Value][];

/** Returns a figure's means over the seeds, and whether it rose in each. A run without it counts as 0. */
function meansOf<Run>(
  pairs: Pairs<Run>,
  valueOf: (run: Run) => number | null | undefined,
): { today: number; changed: number; rise: number; isSteady: boolean } {
  const [today = 0, changed = 0] = ([0, 1] as const).map(
    (side) => sumOf(pairs, (pair) => valueOf(pair[side]) ?? 0) / pairs.length,
  );
  const isSteady = pairs.every(([a, b]) => (valueOf(b) ?? 0) > (valueOf(a) ?? 0));
  return { today, changed, rise: changed - today, isSteady };
}

const past = (rise: number, allowance: number, text: string): Objection[] =>
  rise > allowance ? [{ text, excess: rise / allowance }] : [];

/** A wait may grow by one scan of a stock autoscaler, as luck moves it that much. */
const waitAllowance = (today: number): number => Math.max(10, 0.1 * today);

export const isOfPodTimes = (figure: FigureName): boolean => /[wW]ait|^unavailablePodSeconds$/.test(figure);

/** A threshold on money is a goal, and limits no harm. */
export const isGoal = ({ figure }: { figure?: FigureName }): boolean =>
  figure !== undefined && figureTable[figure].unit === "money";

/** Holds pods' times to the limits that apply if the scenario has none on them. */
export function slowerPods(pairs: Pairs<Result>): Objection[] {
  const wait = meansOf(pairs, ({ figures }) => figures.waitPerNewPod);
  const hours = Math.max(1, (pairs[0]?.[0].figures.duration ?? 0) / 3600);
  // One workload's harm would be lost in the mean of all.
  const workloads = Object.keys(pairs[0]?.[1].workloads ?? {}).flatMap((name) => {
    const { today, rise, isSteady } = meansOf(
      pairs,
      ({ workloads: all }) => all[name]?.unavailablePodSeconds,
    );
    const pods = meansOf(pairs, ({ workloads: all }) => all[name]?.peakPods).today;
    const allowance = Math.max(30 * Math.max(pods, 4) * hours, 0.1 * today);
    return isSteady
      ? past(rise, allowance, `leaves the pods of ${name} unavailable for ${formatTime(rise)} more in all`)
      : [];
  });
  return [
    ...past(wait.rise, waitAllowance(wait.today), `makes a new pod wait ${formatTime(wait.rise)} longer`),
    ...workloads,
  ];
}

export function moreSpot(pairs: Pairs<Result>, spotGroups: string[]): Objection[] {
  const { rise } = meansOf(pairs, ({ groups }) => sumOf(spotGroups, (id) => groups[id]?.nodeHours ?? 0));
  const share = rise / meansOf(pairs, ({ figures }) => figures.nodeHours).today;
  return past(
    share,
    0.02,
    `moves ${formatPercent(share)} of the node-hours to spot, which takes --allow spot`,
  );
}

/** The figures of the stretch that the search did not see. */
export type Unseen = Record<"costPerHour" | "waitPerNewPod", number | null>;

export function judgeUnseen(
  pairs: Pairs<Unseen>,
  guardsWaits: boolean,
): { saving: number; objections: Objection[] } {
  const cost = meansOf(pairs, ({ costPerHour }) => costPerHour);
  const wait = meansOf(pairs, ({ waitPerNewPod }) => waitPerNewPod);
  const share = cost.rise / cost.today || 0;
  const where = "in the stretch that the search did not see";
  return {
    saving: -share,
    objections: [
      ...(cost.isSteady ? past(share, noticeable.money, `costs ${formatPercent(share)} more ${where}`) : []),
      ...(wait.isSteady && guardsWaits
        ? past(
            wait.rise,
            waitAllowance(wait.today),
            `makes a new pod wait ${formatTime(wait.rise)} longer ${where}`,
          )
        : []),
    ],
  };
}

/** Any spare room that is saved makes a surge wait for nodes. So it may wait for one boot more, but not for longer. */
export function judgeStress(
  pairs: Pairs<Result>,
  bootSeconds: number,
): { waits: StressWaits[]; objections: Objection[] } {
  const judged = stressPhases.map((phase) => {
    const of = (figure: FigureName): ReturnType<typeof meansOf> =>
      meansOf(pairs, ({ phases }) => phases.find(({ name }) => name === phaseOf(phase))?.figures[figure]);
    const [mean, longest] = [of("waitPerNewPod"), of("podWaitMax")];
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
      } satisfies StressWaits,
      objections: of("pods").today > 0 ? past(longest.rise, bootSeconds + 60, text) : [unknown],
    };
  });
  return {
    waits: judged.map(({ waits }) => waits),
    objections: judged.flatMap(({ objections }) => objections),
  };
}

/** Returns the scenario's thresholds and the gate's guards that a variant breaks, and today's set-up does not. */
export function brokenLimits(own: SweepThreshold[], today: SweepThreshold[]): Objection[] {
  return own
    .filter((each) => !isGoal(each) && !(each.isInside ?? each.met))
    .filter(({ title }) => !today.some((each) => each.title === title && !each.met))
    .map(({ label, detail }) => ({
      text: `breaks the limit "${label}": ${detail.replace(/; (one seed|about \d|to allow).*/, "")}`,
      excess: 1,
    }));
}
