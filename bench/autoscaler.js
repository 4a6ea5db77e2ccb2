import { scrape, until } from "./rig.js";

/** Starts the lab's autoscaler with more flags. With `--cloud-provider=kwok` it reads the same ConfigMaps. */
export function startAutoscaler({ info, processes }, { binary }, flags) {
  const env = { KWOK_PROVIDER_MODE: "local", KUBECONFIG: info.kubeconfig, POD_NAMESPACE: "default" };
  processes.start("autoscaler", { file: binary, args: [...info.autoscalerCommand.args, ...flags], env });
}

/** Runs a new autoscaler. Gives the mean seconds of five loops after its first, and its metrics at the end. */
export async function timeLoops(rig, autoscaler, flags = []) {
  const { info, processes } = rig;
  startAutoscaler(rig, autoscaler, ["--scan-interval=1s", "--v=1", ...flags]);
  async function after(loops) {
    let reading;
    await until(async () => {
      if (processes.deaths[0]) throw new Error(processes.deaths[0].report);
      const sum = await scrape(info.autoscalerAddress).catch(() => () => 0);
      const main = (part) => sum(`cluster_autoscaler_function_duration_seconds_${part}{function="main"}`);
      reading = { loops: main("count"), seconds: main("sum"), sum };
      return reading.loops >= loops;
    }, 500);
    return reading;
  }
  const first = await after(1);
  const last = await after(first.loops + 5);
  // Asked to stop, the built-in provider would delete the nodes.
  await processes.stop("autoscaler", "SIGKILL");
  if (last.sum("cluster_autoscaler_errors_total") > 0)
    throw new Error(`a loop failed, with ${flags.join(" ")}`);
  return { seconds: (last.seconds - first.seconds) / (last.loops - first.loops), sum: last.sum };
}
