import { fileURLToPath } from "node:url";
import { runScenario } from "../dist/index.js";
import { row, skipped } from "./table.js";

const tolerances = { nodeHours: { 10: 0.03, 60: 0.1 }, podWaitMean: { 10: 0.1 } };

/** One scenario at three speeds. The runs stay in results/, for a closer look. */
export async function speed() {
  const autoscaler = process.env.CLUSTER_AUTOSCALER;
  if (!autoscaler) return skipped("A scenario at speeds 1, 10 and 60", "CLUSTER_AUTOSCALER is not set");
  const at = (factor) =>
    runScenario(fileURLToPath(new URL("half-hour.yaml", import.meta.url)), {
      autoscaler,
      speed: factor,
      out: `results/speed-${factor}`,
    });
  const runs = { 10: await at(10), 60: await at(60) };
  const slow = await at(1);
  const rows = [];
  for (const [factor, { figures, fidelity }] of Object.entries(runs)) {
    for (const name of ["nodeHours", "podWaitMean", "podWaitP90", "loops"]) {
      const within = tolerances[name]?.[factor];
      rows.push(row(`${name} at speed ${factor}; at 1`, "", figures[name], slow.figures[name], { within }));
    }
    // A null is no claim: the result lists it as unmeasured, with the reason.
    const off = Object.keys(figures).filter(
      (name) =>
        figures[name] !== null && Math.abs(figures[name] - slow.figures[name]) > slow.figures[name] / 5,
    );
    const unflagged = off.filter((name) => !fidelity.figures.includes(name));
    rows.push([
      `Figures flagged at speed ${factor}; those off by over a fifth`,
      fidelity.figures.length,
      off.length,
      "",
      `each flagged: ${unflagged.length > 0 ? `MISSED (${unflagged.join(", ")})` : "met"}`,
    ]);
  }
  return rows;
}
