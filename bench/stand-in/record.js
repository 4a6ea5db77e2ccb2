import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { freePort } from "../../dist/testbed/run/lab/ports.js";
import { production } from "./cluster.js";
import { serveCpuCounters } from "./kubelet.js";

const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const [warmUpMinutes, minutes] = [4, 45];
const kinds =
  "nodes,pods,daemonsets,deployments,statefulsets,jobs,cronjobs,hpa,pdb,pv,priorityclasses,namespaces";
const allowed =
  "nodes=[eks.amazonaws.com/nodegroup,topology.kubernetes.io/zone,node.kubernetes.io/instance-type]";

/** Runs the stand-in in real time, and leaves its dump and its Prometheus's data in `out`. Returns the span to import. */
export async function record(out, version) {
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  writeFileSync(`${out}/production.json`, JSON.stringify(production(version)));
  const children = [];
  const start = (file, args) => children[children.push(execa(file, args, { reject: false })) - 1];
  const lab = start(process.execPath, [main, "run", `${out}/production.json`, `--out=${out}/production`]);
  let [said, kubelet] = [""];
  lab.stderr.on("data", (text) => (said += text));
  try {
    while (!said.includes("in parallel")) {
      if (lab.exitCode !== null) throw new Error(said);
      await sleep(1000);
    }
    const [, kubeconfig] = /--kubeconfig (\S+)/.exec(said);
    const kubectl = async (...args) =>
      (await execa("kubectl", [`--kubeconfig=${kubeconfig}`, ...args])).stdout;
    const [port, telemetry, web] = [await freePort(), await freePort(), await freePort()];
    start("kube-state-metrics", [
      `--kubeconfig=${kubeconfig}`,
      ...["host", "telemetry-host"].map((flag) => `--${flag}=127.0.0.1`),
      `--port=${port}`,
      `--telemetry-port=${telemetry}`,
      `--metric-labels-allowlist=${allowed}`,
    ]);
    kubelet = await serveCpuCounters(kubectl);
    const { stdout: processes } = await execa("ps", ["-wwo", "args", "--ppid", String(lab.pid)]);
    const autoscaler = /externalgrpc.*--address=(\S+)/.exec(processes)[1];
    const targets = [`127.0.0.1:${port}`, `127.0.0.1:${kubelet.address().port}`, autoscaler];
    const config = {
      global: { scrape_interval: "30s" },
      scrape_configs: [{ job_name: "stand-in", static_configs: [{ targets }] }],
    };
    writeFileSync(`${out}/prometheus.json`, JSON.stringify(config));
    start("prometheus", [
      `--config.file=${out}/prometheus.json`,
      `--storage.tsdb.path=${out}/tsdb`,
      `--web.listen-address=127.0.0.1:${web}`,
    ]);
    const from = (Math.floor(Date.now() / 60_000) + warmUpMinutes) * 60_000;
    const span = { from: new Date(from), to: new Date(from + minutes * 60_000) };
    await sleep(span.to - Date.now() + 30_000);
    const maps = ["cluster-autoscaler-status", "cluster-autoscaler-priority-expander"];
    writeFileSync(`${out}/dump.json`, await kubectl("get", kinds, "-A", "-o", "json"));
    writeFileSync(
      `${out}/status.json`,
      await kubectl("get", "cm", ...maps, "-n", "kube-system", "-o", "json"),
    );
    return { from: span.from.toISOString(), to: span.to.toISOString() };
  } finally {
    kubelet?.close();
    for (const child of children) child.kill("SIGINT");
    await Promise.all(children);
  }
}
