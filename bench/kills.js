import { killRounds, killSimulation } from "./kill-rounds.js";
import { withRig } from "./rig.js";

const count = Number(process.env.BENCH_KILLS ?? 1000);

export function kills() {
  return withRig({ withoutKwok: true, simulation: killSimulation }, async (rig) => {
    const { acknowledged, cutShort, faults } = await killRounds({
      async start() {
        await rig.serve();
        return { address: rig.info.address, kill: (signal) => rig.processes.stop("provider", signal) };
      },
      kube: rig.client,
      namespace: "default",
      owner: "default",
      id: "bench",
      kills: count,
      seed: 1,
    });
    for (const fault of faults) console.error(fault);
    const [all, during, requests] = [count, cutShort, acknowledged].map((each) => each.toLocaleString("en"));
    return [
      [
        `Requests lost or doubled in ${all} kills, ${during} of them during a request; those acknowledged`,
        faults.length,
        requests,
        "",
        `none: ${faults.length === 0 && acknowledged > 0 ? "met" : "MISSED"}`,
      ],
    ];
  });
}
