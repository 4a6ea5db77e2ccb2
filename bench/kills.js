import { killRounds, killSimulation } from "./kill-rounds.js";
import { withRig } from "./rig.js";

function killRow(title, count, csiNodes) {
  // The controller manager collects the CSINodes of deleted nodes.
  return withRig(
    { whole: csiNodes, withoutKwok: true, csiNodes, simulation: killSimulation },
    async (rig) => {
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
        csiNodes,
      });
      for (const fault of faults) console.error(fault);
      const [all, during, requests] = [count, cutShort, acknowledged].map((each) =>
        each.toLocaleString("en"),
      );
      return [
        [
          `${title} in ${all} kills, ${during} of them during a request; those acknowledged`,
          faults.length,
          requests,
          "",
          `none: ${faults.length === 0 && acknowledged > 0 ? "met" : "MISSED"}`,
        ],
      ];
    },
  );
}

export const kills = () =>
  killRow("Requests lost or doubled", Number(process.env.BENCH_KILLS ?? 1000), false);

export const csiKills = () =>
  killRow(
    "Requests lost or doubled, or CSINodes missing or left,",
    Number(process.env.BENCH_KILLS ?? 100),
    true,
  );
