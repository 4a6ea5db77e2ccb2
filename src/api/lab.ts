import type { Progress } from "../base/progress.js";
import { readSource } from "../base/read-source.js";
import { readFiles } from "../cloud/config/documents.js";
import { defaultConfigMap } from "../cloud/config/keys.js";
import { gatherPrograms } from "../testbed/run/install/programs.js";
import type { ProgramChoices } from "../testbed/run/install/programs.js";
import type { ExtraArgs } from "../testbed/run/lab/component-names.js";
import { checkForLab, exampleInput } from "../testbed/run/lab/provider-config.js";
import { launchThrowaway } from "../testbed/run/lab/throwaway.js";
import { guarded, silent } from "./guard.js";

export interface LabOptions extends ProgramChoices {
  /** The provider's configuration. Default: three example groups. */
  files?: string[];
  /** Extra flags, by component. */
  args?: ExtraArgs;
  /** Also serve pools as live resources. */
  pools?: boolean;
  /** A directory to copy the components' logs to when the lab stops. */
  logs?: string;
  progress?: Progress;
  /** Gives up the start. */
  signal?: AbortSignal;
}

export interface Lab {
  /** The path of its kubeconfig. */
  kubeconfig: string;
  /** The provider's gRPC address, and a --cloud-config file that names it. */
  address: string;
  cloudConfig: string;
  providerMetrics: string;
  /** Absent if no autoscaler runs. */
  autoscalerMetrics: string | undefined;
  stop(): Promise<void>;
}

/** Starts a local cluster with the provider in it, installing what it needs. It ends with this process at the latest. */
export function startLab(options: LabOptions = {}): Promise<Lab> {
  const { files = [], args = {}, progress = silent } = options;
  return guarded(async () => {
    const written =
      files.length > 0
        ? readFiles(await Promise.all(files.map(readSource)), defaultConfigMap)
        : await exampleInput();
    const input = checkForLab(written, progress);
    const programs = await gatherPrograms({ ...options, kwok: "install", progress });
    const lab = await launchThrowaway({
      ...options,
      input,
      programs,
      args,
      hasPools: options.pools,
      progress,
    });
    const { kubeconfig, address, cloudConfig, httpAddress, autoscalerAddress, hasAutoscaler } = lab.info;
    return {
      kubeconfig,
      address,
      cloudConfig,
      providerMetrics: `http://${httpAddress}/metrics`,
      autoscalerMetrics: hasAutoscaler ? `http://${autoscalerAddress}/metrics` : undefined,
      stop: () => guarded(() => lab.stop()),
    };
  });
}
