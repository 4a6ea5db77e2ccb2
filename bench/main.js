// Usage: npm run bench [-- ROW...]. docs/performance.md explains each row.
import { availableParallelism, cpus, totalmem } from "node:os";
import { advice } from "./advice.js";
import { againstBuiltIn } from "./against-built-in.js";
import { callsUnderLoad, serialCalls } from "./calls.js";
import { csiLoop, csiNodes } from "./csi-nodes.js";
import { floods } from "./floods.js";
import { gains } from "./gains.js";
import { gates } from "./gates.js";
import { growth } from "./growth.js";
import { idleLoops } from "./idle-loops.js";
import { importHistory } from "./import-history.js";
import { importing } from "./import.js";
import { csiKills, kills } from "./kills.js";
import { libraries } from "./libraries.js";
import { loop, loopShortcut } from "./loop.js";
import { memory } from "./memory.js";
import { nodePool } from "./node-pool.js";
import { report } from "./report.js";
import { speed, speedHpas, speedTroubles, speedWeek } from "./speed.js";
import { standIn } from "./stand-in.js";
import { start } from "./start.js";
import { writes } from "./writes.js";

const rows = {
  loop,
  "loop-shortcut": loopShortcut,
  "node-pool": nodePool,
  writes,
  "csi-nodes": csiNodes,
  "csi-loop": csiLoop,
  "built-in": againstBuiltIn,
  calls: serialCalls,
  "calls-under-load": callsUnderLoad,
  floods,
  start,
  growth,
  memory,
  kills,
  "csi-kills": csiKills,
  libraries,
  speed,
  "speed-troubles": speedTroubles,
  "speed-idle-loops": idleLoops,
  "speed-hpas": speedHpas,
  "speed-week": speedWeek,
  ...gains,
  import: importing,
  "import-history": importHistory,
  "stand-in": standIn,
  gates,
  ...advice,
  report,
};
// "performance" stands for the rows of that page.
const expand = (name) =>
  name === "performance"
    ? Object.keys(rows).filter((each) => !/^(speed|gain|stand-in|gates|advice)/.test(each))
    : name;
const chosen = process.argv.length > 2 ? process.argv.slice(2).flatMap(expand) : Object.keys(rows);
const unknown = chosen.find((name) => !Object.hasOwn(rows, name));
if (unknown) {
  console.error(`There is no row "${unknown}"; there are: ${Object.keys(rows).join(", ")}.`);
  process.exit(2);
}
// Exiting, unlike dying of the signal, ends the processes that a row started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

console.log(
  `Node ${process.version}; ${availableParallelism()} cores of ${cpus()[0].model}; ${Math.round(totalmem() / 2 ** 30)} GiB\n`,
);
console.log("| Measure | Provider | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |");
for (const name of chosen) {
  for (const cells of await rows[name]()) console.log(`| ${cells.join(" | ")} |`);
}
