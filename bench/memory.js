import { findKwok } from "../dist/testbed/run/install/kwok.js";
import { until, withRig } from "./rig.js";
import { median, row, skipped } from "./table.js";

const size = 10_000;
const swing = Number(process.env.BENCH_CYCLE_NODES ?? 1000);

export function memory() {
  if (!findKwok()) return skipped("Resident memory", "kwok is not installed");
  return withRig({ whole: true }, async (rig) => {
    await rig.scale(size);
    // kwok takes each node's lease and then makes it Ready.
    await until(async () => {
      const { metadata } = await rig.client.json(
        "GET",
        "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases",
        { query: { limit: "1" } },
      );
      return metadata.remainingItemCount >= size - 1;
    }, 2000);
    const readings = [rig.megabytes().now];
    for (let cycle = 0; cycle < 20; cycle++) {
      await rig.scale(size - swing);
      await rig.scale(size);
      readings.push(rig.megabytes().now);
    }
    return [
      row("Peak memory at 10,000 nodes with kwok; the limit", "MB", rig.megabytes().peak, 250, {
        atMost: 1,
      }),
      row(
        `Resident memory in cycles 16-20 of ${swing} nodes down and up; in cycles 1-5`,
        "MB",
        median(readings.slice(16)),
        median(readings.slice(1, 6)),
        { atMost: 1.1 },
      ),
    ];
  });
}
