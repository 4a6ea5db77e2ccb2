import { setTimeout as sleep } from "node:timers/promises";
import { earlierCommit, earlierRelease } from "./earlier.js";
import { withRig } from "./rig.js";
import { median, row, skipped } from "./table.js";

const measure = `Time until it listens; release \`${earlierCommit}\``;

export async function start() {
  const earlier = await earlierRelease();
  if (!earlier) return skipped(measure, "the clone lacks that commit");
  return withRig({}, async (rig) => {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < 7; round++) {
      for (const [runs, main] of [[ours], [theirs, earlier]]) {
        const seconds = await rig.serve(main);
        // V8 takes up to half a minute to give back what starting needed.
        await sleep(round < 3 ? 40_000 : 0);
        runs.push({ seconds, megabytes: rig.megabytes().now });
      }
    }
    const time = (runs) => median(runs.map(({ seconds }) => seconds));
    const memory = (runs) => median(runs.slice(0, 3).map(({ megabytes }) => megabytes));
    return [
      row(measure, "s", time(ours), time(theirs), { atMost: 0.6 }),
      row("Idle memory; the same", "MB", memory(ours), memory(theirs), { atMost: 0.8 }),
    ];
  });
}
