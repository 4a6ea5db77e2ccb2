import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startNullServer } from "./caller.js";
import { megabytesOf } from "./megabytes.js";
import { withRig } from "./rig.js";
import { median, row, seconds } from "./table.js";

export const start = () =>
  withRig({}, async (rig) => {
    const ours = [];
    const theirs = [];
    for (let round = 0; round < 7; round++) {
      const ourSeconds = await rig.serve();
      let socket;
      const theirSeconds = await seconds(async () => (socket = await startNullServer(rig)));
      // V8 takes up to half a minute to give back what starting needed.
      await sleep(round < 3 ? 40_000 : 0);
      ours.push({ seconds: ourSeconds, megabytes: rig.megabytes().now });
      theirs.push({ seconds: theirSeconds, megabytes: megabytesOf(rig.processes.pids["null-server"]).now });
      await rig.processes.stop("null-server");
      rmSync(socket, { force: true });
    }
    const time = (runs) => median(runs.map((run) => run.seconds));
    const memory = (runs) => median(runs.slice(0, 3).map(({ megabytes }) => megabytes));
    return [
      row("Time until it listens; do-nothing grpc-js server", "s", time(ours), time(theirs)),
      row("Idle memory; the same", "MB", memory(ours), memory(theirs)),
    ];
  });
