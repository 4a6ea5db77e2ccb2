import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writeHpaScenario } from "./hpa-scenario.js";
import { besideBusyLoops, inTurn, runAs } from "./runs.js";
import { writeShopWeek } from "./shop.js";
import { check, mean, meanOf, median, row, withAutoscaler } from "./table.js";

const bounds = { nodeHours: 0.02, podWaitMean: 0.05, podWaitP90: 0.1, scaleDown50: 0.03, scaleDown100: 0.03 };

const total = (runs, pick) => runs.reduce((sum, run) => sum + pick(run), 0);

const figureRows = (title, runs, real, within = bounds) =>
  Object.keys(bounds)
    .filter((name) => real.some(({ figures }) => figures[name] !== null))
    .map((name) =>
      row(`${title}: ${name}`, "", meanOf(runs, name), meanOf(real, name), { within: within[name] }),
    );

function rateRow(title, runs) {
  const seconds = mean(runs.map(({ clock }) => clock.realSeconds));
  const simulated = meanOf(runs, "duration");
  return row(`${title}: time taken`, "s", seconds, simulated, { ratio: simulated / seconds });
}

function flagRow(title, runs) {
  const [flagged, failed] = [
    total(runs, (run) => run.fidelity.figures.length),
    total(runs, (run) => run.failedCalls),
  ];
  const isMet = flagged + failed === 0 && runs.every(({ clock }) => clock.kind === "skipping");
  return check(`${title}: figures flagged, and failed calls`, `${flagged}, ${failed}`, "", "none", isMet);
}

/** Which nodes go, and over how many loops a scale-up is spread, is luck in real time too. */
const courseOf = ({ decisions }) =>
  decisions
    .filter(({ kind }) => !["scale-down", "eviction"].includes(kind))
    .map(({ kind, group }) => `${kind} ${group}`)
    .filter((each, index, all) => each !== all[index - 1])
    .join("; ");

function courseRow(title, runs, real) {
  const same = runs.filter((run) => real.some((other) => courseOf(other) === courseOf(run))).length;
  const courses = new Set(real.map(courseOf)).size;
  return check(
    `${title}: runs with the decisions of a real one, in order`,
    `${same} of ${runs.length}`,
    `${courses} course${courses > 1 ? "s" : ""}`,
    "all",
    same === runs.length,
  );
}

const at =
  (name, factor, tag = "") =>
  (turn) =>
    runAs(`${name}-${factor}${tag}-${turn}`, `bench/${name}.yaml`, { flags: [`--speed=${factor}`] });

/** Side by side, as a lab in real time is idle for most of it. Their starts are not, so those lie apart. */
const inRealTime = (name) =>
  Promise.all([1, 2, 3].map((turn) => sleep((turn - 1) * 40_000, turn).then(at(name, 1))));

export const speed = withAutoscaler("The clocks against real time", async () => {
  const real = await inRealTime("half-hour");
  const alone = await inTurn(3, at("half-hour", "auto"));
  const busy = await besideBusyLoops(() => inTurn(3, at("half-hour", "auto", "-busy")));
  const held = [await at("half-hour", 10)(1)];
  return [
    ...figureRows("Alone", alone, real),
    flagRow("Alone", alone),
    rateRow("Alone", alone),
    ...figureRows("Beside busy loops", busy, real),
    flagRow("Beside busy loops", busy),
    rateRow("Beside busy loops", busy),
    ...figureRows("Held to 10x", held, real),
    flagRow("Held to 10x", held),
    rateRow("Held to 10x", held),
  ];
});

export const speedTroubles = withAutoscaler("Troubles", async (title) => {
  const real = await inRealTime("troubles");
  const runs = await inTurn(3, at("troubles", "auto"));
  const busy = await besideBusyLoops(() => inTurn(3, at("troubles", "auto", "-busy")));
  const rowsOf = (name, own) => [
    ...figureRows(name, own, real),
    courseRow(name, own, real),
    flagRow(name, own),
    rateRow(name, own),
  ];
  return [...rowsOf(title, runs), ...rowsOf(`${title} beside busy loops`, busy)];
});

export const speedHpas = withAutoscaler("200 HPAs over 5,000 pods", async (title) => {
  const stamps = [];
  const run = await runAs("hpas", writeHpaScenario(), {
    watch: (child) =>
      child.stderr
        .on("data", (chunk) => /in parallel: traffic/.test(chunk) && stamps.push(performance.now()))
        .on("end", () => stamps.push(performance.now())),
  });
  // Without the setup, which makes the pods.
  const seconds = (stamps[1] - stamps[0]) / 1000;
  const { duration } = run.figures;
  const moved = new Set(run.decisions.filter(({ kind }) => kind === "rescale").map(({ subject }) => subject))
    .size;
  return [
    flagRow(title, [run]),
    check(`${title}: workloads that were resized`, moved, "", "the 50 with a spike", moved === 50),
    row(`${title}: time taken`, "s", seconds, duration, { ratio: duration / seconds }),
  ];
});

const ofProcess = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
// Without the pages of files, which the kernel takes and gives back as it likes.
const megabytesOf = (pid) => Number(/RssAnon:\s+(\d+)/.exec(ofProcess(pid, "status"))?.[1] ?? 0) / 1024;

export const speedWeek = withAutoscaler("Seven days", async (title) => {
  const readings = [];
  const run = await runAs("week", await writeShopWeek(), {
    flags: [`--autoscaler=${process.env.CLUSTER_AUTOSCALER}`],
    watch(child) {
      const timer = setInterval(() => {
        const children = ofProcess(child.pid, `task/${child.pid}/children`).match(/\d+/g) ?? [];
        readings.push({ runner: megabytesOf(child.pid), lab: total(children, megabytesOf) });
      }, 20_000);
      child.on("exit", () => clearInterval(timer));
    },
  });
  const inSeventh = (index, part) =>
    median(
      readings.filter((_, at) => Math.floor((7 * at) / readings.length) === index).map((each) => each[part]),
    );
  return [
    check(`${title}: outcome`, run.outcome, "", "passed", run.outcome === "passed"),
    flagRow(title, [run]),
    row(`${title}: time taken; two hours`, "s", run.seconds, 7200, { atMost: 1 }),
    ...["lab", "runner"].map((part) =>
      row(
        `${title}: the ${part}'s memory in the last seventh; in the second`,
        "MB",
        inSeventh(6, part),
        inSeventh(1, part),
        { atMost: 1.1 },
      ),
    ),
  ];
});
