import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { defaultMaxNodes } from "../cloud/config/limits.js";
import { createConfigSource } from "../cloud/provider/config-source.js";
import { findInstallation, locateProvider } from "../cloud/provider/installation.js";
import { readStatus, stateRef } from "../cloud/state/store.js";
import { withCluster } from "../kube/connect.js";
import { explainSubject } from "../testbed/judge/explain/subject.js";
import type { Explanation } from "../testbed/judge/explain/explanation.js";
import { historyOf } from "../testbed/judge/history/history.js";
import type { Result } from "../testbed/judge/result/result-schema.js";
import { resultOf } from "../testbed/judge/result/result.js";
import { logName, readLog } from "../testbed/record/log-file.js";
import { resultFiles, writeResultFiles } from "../testbed/report/files.js";
import { openOut } from "../testbed/report/out-directory.js";
import { checkSameConfig } from "../testbed/run/doctor/state.js";
import { discoverSetting } from "../testbed/run/observe/setting.js";
import { snapshot } from "../testbed/run/observe/snapshot.js";
import { guarded } from "./guard.js";

/** Writes a run's result files again from its event log, also that of a run which was killed. */
export function rebuildReport(directory: string): Promise<Result> {
  return guarded(async () => {
    const result = resultOf(await historyOf(readLog(join(directory, logName))));
    await openOut(directory, resultFiles);
    await writeResultFiles(directory, result);
    return result;
  });
}

/** `subject` is `deployment/NAME`, `pod/NAMESPACE/NAME`, `node/NAME` or `group/ID`. Without one, all that was waiting or still there at the run's end. */
export function explainRun(directory: string, subject?: string): Promise<Explanation[]> {
  return guarded(async () => explainSubject(await historyOf(readLog(join(directory, logName))), subject));
}

export interface ExplainClusterOptions {
  kubeconfig?: string;
  context?: string;
  /** The provider's, where they cannot be read from its Deployment. */
  name?: string;
  namespace?: string;
  configMap?: string;
  files?: string[];
}

/** The same for a live cluster, which is only read. */
export function explainCluster(options: ExplainClusterOptions, subject?: string): Promise<Explanation[]> {
  return guarded(() =>
    withCluster(options, async (client) => {
      const installation = await findInstallation(client);
      const location = locateProvider(installation, options, client.namespace);
      const { config, input } = await createConfigSource(client, {
        ...location,
        files: options.files ?? [],
        maxNodes: defaultMaxNodes,
      }).load();
      const status = await readStatus(client, stateRef(location.namespace, location.owner));
      const isGuessed = status && !location.program && !options.files?.length;
      const [mismatch] = isGuessed ? await checkSameConfig(client, location, input) : [];
      if (mismatch) throw new InputError(`${mismatch.problem} ${mismatch.fix}`);
      const setting = await discoverSetting(client, { installation, location, status }, options);
      return explainSubject(await snapshot(client, setting, config), subject);
    }),
  );
}
