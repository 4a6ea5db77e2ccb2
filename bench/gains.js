import { readFileSync, rmSync } from "node:fs";
import { execa } from "execa";
import { commandOf, runAs } from "./runs.js";
import { importShop } from "./shop.js";
import { check, meanOf, row, skipped, withAutoscaler } from "./table.js";

/** A built checkout of the commit that the targets are ratios to. */
const baseline = process.env.BASELINE_CHECKOUT;
const chosenAutoscaler = `--autoscaler=${process.env.CLUSTER_AUTOSCALER}`;

/** `measure` gives the seconds that a checkout's command takes, whether all its runs were trusted, and their figures. */
const gain = (title, atLeast, measure, prepare = async () => {}) =>
  withAutoscaler(title, async () => {
    if (!baseline) return skipped(title, "BASELINE_CHECKOUT is not set");
    const prepared = await prepare();
    const before = await measure("before", baseline, prepared);
    const now = await measure("now", undefined, prepared);
    return [
      row(title, "s", now.seconds, before.seconds, { atLeast, ratio: before.seconds / now.seconds }),
      check(`${title}: trusted`, now.isTrusted, before.isTrusted, "trusted", now.isTrusted),
      ...["cost", "podWaitMean", "nodeHours"]
        .filter((name) => before.figure(name) > 0)
        .map((name) => row(`${title}: ${name}`, "", now.figure(name), before.figure(name))),
    ];
  });

const measured = (seconds, results) => ({
  seconds,
  isTrusted: results.every(({ outcome, fidelity }) => outcome === "passed" && fidelity.trusted),
  figure: (name) => meanOf(results, name),
});

const running = (name, file) => async (turn, checkout, imported) => {
  const run = await runAs(`${name}-${turn}`, file ?? imported, { checkout, flags: [chosenAutoscaler] });
  return measured(run.seconds, [run]);
};

async function sweeping(turn, checkout, scenario) {
  const out = `results/speed/sweep-${turn}`;
  rmSync(out, { recursive: true, force: true });
  const grid = "sweep={seeds: 9, vary: {autoscaler.flags.scale-down-unneeded-time: [3m, 5m]}}";
  const args = [commandOf(checkout), "sweep", scenario, `--set=${grid}`, chosenAutoscaler, `--out=${out}`];
  const { durationMs } = await execa(process.execPath, args);
  const { runs } = JSON.parse(readFileSync(`${out}/sweep.json`, "utf8"));
  const resultOf = ({ id }) => JSON.parse(readFileSync(`${out}/runs/${id}/result.json`, "utf8"));
  if (runs.length !== 18) throw new Error(`The sweep has ${runs.length} runs, and should have 18.`);
  return measured(durationMs / 1000, runs.map(resultOf));
}

// The baseline imports the sample, as it could not run today's files.
const shop = () => importShop(baseline);

export const gains = {
  "gain-quiet": gain("A quiet hour of 100 nodes", 4, running("quiet", "bench/quiet.yaml")),
  "gain-half-hour": gain("Half an hour", 2, running("half-hour", "bench/half-hour.yaml")),
  "gain-shop": gain("The imported shop", 2, running("shop"), shop),
  "gain-day": gain("A day", 3, running("day", "examples/scenarios/day.yaml")),
  "gain-sweep": gain("A sweep of the shop", 3, sweeping, shop),
  "gain-large": gain("An hour of 1,000 nodes", 2, running("thousand", "bench/thousand.yaml")),
};
