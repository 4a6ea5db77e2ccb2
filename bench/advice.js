import { resolve } from "node:path";
import { advise } from "../dist/index.js";
import { autoscaler, importModel, savingOfFiles, sweepOf } from "./advice/model.js";
import { planted, savings, traps } from "./advice/planted.js";
import { grid, loose, tight } from "./advice/small.js";
import { inTurn } from "./runs.js";
import { check, row, withAutoscaler } from "./table.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

async function advised(name, model, budget) {
  const directory = resolve(`results/advice/${name}`);
  const file = await importModel(model, directory);
  const [out, startedAt] = [`${directory}/advice`, performance.now()];
  const advice = await advise(file, { out, autoscaler, budget, progress: console.error });
  const share = advice.outcome === "found" ? advice.saving.share : 0;
  return { advice, share, file, out, directory, minutes: (performance.now() - startedAt) / 60_000 };
}

const savingOf = ({ figures }) => {
  const { mean = 0, baseline = 1 } = figures.costPerHour.difference ?? {};
  return -mean / baseline;
};

async function roundTrip(title, model, { advice, out }) {
  const [low, high] = advice.saving?.interval ?? [];
  const saving = await savingOfFiles(model, advice, out, [11, 12, 13, 14, 15]);
  const goal = `from ${percent(low)} to ${percent(high)}`;
  return check(
    `${title}: its files, imported again`,
    percent(saving),
    percent(advice.saving?.share),
    goal,
    saving >= low && saving <= high,
  );
}

async function againstGrid(title) {
  const own = await advised("grid", loose);
  const scenario = await importModel(
    { ...loose, scenario: { ...loose.scenario, thresholds: { waitPerNewPod: { max: "+10s" } } } },
    `${own.directory}-full`,
  );
  const { variants, thresholds, runs } = await sweepOf(
    scenario,
    { seeds: 3, vary: grid },
    `${own.directory}-full/sweep`,
  );
  const isWithinLimits = (_, index) => thresholds.every((each) => each.variant !== index || each.met);
  const best = Math.max(...variants.filter(isWithinLimits).map(savingOf));
  return [
    check(`${title}: saving`, percent(own.share), percent(best), "within 2 points", own.share >= best - 0.02),
    row(`${title}: runs`, "", own.advice.runs, runs.length, { atMost: 0.25 }),
    await roundTrip(title, loose, own),
  ];
}

/** Sweeps each planted change alone, and returns the variants by name. */
async function plantedWorths(directory) {
  const variants = {
    today: {},
    ...savings,
    ...Object.fromEntries(Object.entries(traps).map(([name, { settings }]) => [name, settings])),
  };
  const file = await importModel(planted, directory);
  const sweep = await sweepOf(file, { seeds: 2, variants }, `${directory}/sweep`);
  return Object.fromEntries(sweep.variants.map((each) => [each.label, each]));
}

async function onPlanted(title) {
  const own = await advised("planted", planted, "2h");
  const worths = await plantedWorths(`${own.directory}-known`);
  const sum = Object.keys(savings).reduce((all, name) => all + savingOf(worths[name]), 0);
  const settings = Object.assign({}, ...own.advice.changes.map((each) => each.settings));
  return [
    row(`${title}: saving; the planted sum`, "%", 100 * own.share, 100 * sum, { atLeast: 0.9 }),
    row(`${title}: time taken; two hours`, "min", own.minutes, 120, { atMost: 1 }),
    ...Object.entries(traps).map(([name, { isTaken }]) =>
      check(
        `${title}: the trap ${name}; what it would save`,
        isTaken(settings) ? "taken" : "left",
        percent(savingOf(worths[name])),
        "left",
        !isTaken(settings),
      ),
    ),
    await roundTrip(title, planted, own),
  ];
}

async function onTight(title) {
  const tries = await inTurn(5, async (turn) => (await advised(`tight-${turn}`, tight)).advice);
  const outcomes = tries.map(({ outcome, runs }) => `${outcome} after ${runs} runs`);
  return [
    check(
      title,
      outcomes.join(", "),
      "",
      "none five times",
      tries.every(({ outcome }) => outcome === "none"),
    ),
  ];
}

export const advice = {
  "advice-planted": withAutoscaler("Planted savings", onPlanted),
  "advice-grid": withAutoscaler("Against a full grid", againstGrid),
  "advice-tight": withAutoscaler("A tight model", onTight),
};
