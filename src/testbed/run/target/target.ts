import type { Input } from "../../../cloud/config/documents.js";
import type { ProviderClient } from "../../../cloud/grpc/client.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { Clock } from "../clock/clock.js";
import type { ExtensionApis } from "../lab/extension-apis.js";
import type { StartedAutoscaler } from "../lab/lab.js";
import type { Setting } from "../observe/setting.js";

/** Where a scenario runs: a throwaway lab, or a cluster that has the provider and an autoscaler. */
export interface Target {
  client: DirectClient;
  provider: ProviderClient;
  setting: Setting;
  clock: Clock;
  /** Whether its ConfigMaps can be watched, and its counters read without delaying a step. */
  isFollowable: boolean;
  /** Marks what the run creates. */
  runId: string;
  /** The configuration in force when the first step begins. */
  input: Input;
  /** Resolves once the provider has the new configuration in force. */
  configure(input: Input): Promise<void>;
  /** Set if the autoscaler waits for the scenario's setup. */
  startAutoscaler?: () => Promise<StartedAutoscaler>;
  /** Resolves once the new process has begun a loop. */
  restartAutoscaler(signal: AbortSignal): Promise<void>;
  /** Set if the provider is ours to restart. */
  restartProvider?: () => Promise<void>;
  /** Set if the scheduler is ours to stop. */
  withoutScheduler?: (work: () => Promise<void>) => Promise<void>;
  /** Set if the autoscaler is ours to stop. */
  withoutAutoscaler?: (work: () => Promise<void>) => Promise<void>;
  /** Set if its API server can reach this process. */
  serve?: (apis: ExtensionApis) => Promise<void>;
  /** Set if the autoscaler is ours, to where it serves its metrics and profiles. */
  autoscalerAddress?: string;
  /** Throws if a component has died. */
  checkHealth(): void;
  /** The components that a signal has frozen, where that can be seen. */
  stoppedPrograms(): string[];
  /** Tells how long the autoscaler and the provider have waited for a processor since the last call. */
  starvedSeconds?: () => number;
  close(): Promise<void>;
}
