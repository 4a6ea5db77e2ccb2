import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { freePort } from "../dist/testbed/run/lab/ports.js";

/** A real Prometheus over a directory of data, whatever its age. */
export async function withPrometheus(data, use) {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = ["--config.file=/dev/null", "--storage.tsdb.retention.time=100y"];
  const child = execa(
    "prometheus",
    [...flags, `--storage.tsdb.path=${data}`, `--web.listen-address=${address}`],
    {
      reject: false,
    },
  );
  try {
    while (!(await fetch(`http://${address}/-/ready`).catch(() => {}))?.ok) {
      if (child.exitCode !== null) throw new Error((await child).stderr);
      await sleep(200);
    }
    return await use(`http://${address}`);
  } finally {
    child.kill();
    await child;
  }
}
