import type { Logger } from "pino";
import { InputError, messageOf } from "../../base/errors.js";
import { packageVersion } from "../../base/package-files.js";
import { throttledWarning } from "../../base/throttled-warning.js";
import { hasStatus, isTransient } from "../../kube/api-error.js";
import type { ClusterAccess } from "../../kube/client.js";
import { getConfigMap } from "../../kube/config-maps.js";
import { recordEvent } from "../../kube/events.js";
import type { ConfigMapEvent } from "../../kube/events.js";
import { retrying } from "../../kube/retry.js";
import { startThreadClient } from "../../kube/thread-client.js";
import { digestOfInput } from "../config/digest.js";
import { isLocal, parseAddress } from "../grpc/address.js";
import { rotatingTls } from "../grpc/server-tls.js";
import type { TlsFiles } from "../grpc/server-tls.js";
import { createStateStore, stateRef } from "../state/store.js";
import type { ProviderStatus } from "../state/store.js";
import { createConfigSource } from "./config-source.js";
import type { Loaded } from "./config-source.js";
import { loadEngine } from "./engine.js";
import { startHttpServer } from "./http-server.js";
import { createMetrics } from "./metrics.js";
import { followEdits } from "./reload.js";
import { pollingRests, watchingRests } from "./rests.js";

export interface ProviderOptions extends ClusterAccess {
  name: string;
  listen: string;
  httpListen?: string;
  namespace?: string;
  configMap: string;
  files: string[];
  onCleanup: "delete" | "keep";
  registerReady: boolean;
  /** Also gives a CSINode to others' nodes that lack one. */
  csiNodesForAll?: boolean;
  maxNodes: number;
  tls?: TlsFiles;
  insecure: boolean;
  /** False sends every call through grpc-js. */
  shortcut?: boolean;
  /** Its API server is on this machine, and allows everything: it then watches where it would poll. */
  inLab?: boolean;
  logger: Logger;
}

export interface Provider {
  address: string;
  httpAddress: string | undefined;
  /** Resolves if the provider has had to stop by itself, with the reason. */
  failure: Promise<Error>;
  /** Stops serving and writing. No node is deleted. */
  stop(): Promise<void>;
}

const refreshRecordedEveryMs = 30_000;

export async function startProvider(options: ProviderOptions): Promise<Provider> {
  const { logger, name: owner } = options;
  const listen = parseAddress(options.listen, "--listen");
  const httpListen =
    options.httpListen === undefined ? undefined : parseAddress(options.httpListen, "--http-listen");
  if (!options.tls && !options.insecure && !isLocal(listen)) {
    throw new InputError(
      `--listen ${options.listen}: plaintext is served only on loopback or a Unix socket. Pass --tls-cert, --tls-key and --tls-client-ca, or --insecure.`,
    );
  }
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const handshake = options.tls && rotatingTls(options.tls, logger, signal);
  const metrics = createMetrics({ withRuntime: !options.inLab });
  const client = startThreadClient(options, (code) => metrics.apiError(code));
  signal.addEventListener("abort", () => client.close());
  const namespace = options.namespace ?? client.namespace;
  logger.info({ server: client.server, context: client.context, namespace }, "writing to this cluster");
  // These take a while, in which the thread starts and the first requests are under way.
  const grpc = Promise.all([import("../grpc/handlers.js"), import("../grpc/server.js")]);
  let isServing = false;

  function announce(event: ConfigMapEvent): void {
    const ref =
      options.files.length > 0 ? stateRef(namespace, owner) : { namespace, name: options.configMap };
    // `kubectl describe` finds an object's events by its uid.
    retrying(
      async () =>
        recordEvent(client, { ...ref, uid: (await getConfigMap(client, ref))?.metadata.uid }, event),
      {
        withinMs: 5000,
      },
    ).catch((error: unknown) => logger.warn({ reason: messageOf(error) }, "an Event could not be recorded"));
  }

  async function start(): Promise<Provider> {
    const httpAddress =
      httpListen &&
      (await startHttpServer(httpListen, { registry: metrics.registry, isReady: () => isServing, signal }));
    const source = createConfigSource(client, { ...options, namespace });
    const shouldRetry = (error: unknown): boolean => !(error instanceof InputError) && isTransient(error);
    const first = await retrying(() => source.load(), { withinMs: 10_000, shouldRetry });
    const status: ProviderStatus = { release: packageVersion(), configDigest: "" };
    const accept = ({ config, input }: Loaded): void => {
      for (const warning of config.warnings) logger.warn(warning);
      Object.assign(status, { configDigest: digestOfInput(input), configError: undefined });
    };
    accept(first);

    const store = await createStateStore(client, namespace, owner);
    const isWatching = options.inLab && options.files.length === 0;
    const rests = isWatching ? await watchingRests(client, stateRef(namespace, owner)) : pollingRests;
    let fail: (error: Error) => void = () => {};
    const failure = new Promise<Error>((resolve) => (fail = resolve));
    const engine = await loadEngine({
      ...options,
      client,
      config: first.config,
      owner,
      store,
      onNameTaken: (error) => fail(error),
      status,
      metrics,
      rests,
      signal,
    });
    const { fleet, committer } = engine;
    metrics.watchFleet(fleet);
    let refreshRecordedAt = 0;
    const onRefresh = (): void => {
      metrics.refresh();
      if (Date.now() - refreshRecordedAt < refreshRecordedEveryMs) return;
      if (refreshRecordedAt === 0) logger.info("an autoscaler has connected");
      refreshRecordedAt = Date.now();
      status.lastRefreshAt = new Date().toISOString();
      committer.markStale();
    };

    const [{ createHandlers }, { startGrpcServer }] = await grpc;
    // Listening comes before the first write to a node, so that a mistake in --listen changes nothing.
    const server = await startGrpcServer({
      address: listen,
      handshake,
      shortcut: options.shortcut ?? true,
      onShortcut: () => metrics.shortcut(),
      handlers: createHandlers({ fleet, committer, onCleanup: options.onCleanup, onRefresh }),
      simulation: () => fleet.config.settings.simulation,
      onMishap: (method) => metrics.mishap(method),
      onCall(method, code, seconds, error) {
        metrics.call(method, code, seconds);
        if (code === "INTERNAL" && error) logger.error({ method, err: error }, "call broke");
        else if (logger.isLevelEnabled("debug"))
          logger.debug({ method, code, reason: error && messageOf(error) }, "call");
      },
    });
    await engine.run();

    const warnOfSource = throttledWarning(
      logger,
      "the configuration cannot be read; the last good one stays in force",
    );
    void followEdits(source, {
      signal,
      rest: () => rests.config(),
      unreachable: (error) => warnOfSource(messageOf(error)),
      apply(loaded) {
        engine.reconfigure(loaded.config);
        accept(loaded);
        committer.markStale();
        metrics.reload("applied");
        logger.info(
          { event: "config-applied", groups: loaded.config.groups.length },
          "configuration reloaded",
        );
        announce({
          type: "Normal",
          reason: "ConfigApplied",
          message: `${loaded.config.groups.length} node groups are in force`,
        });
      },
      reject({ message }) {
        status.configError = message.slice(0, 2000);
        committer.markStale();
        metrics.reload("rejected");
        logger.error(
          { event: "config-rejected", reason: message },
          "the edit is broken; the last good configuration stays in force",
        );
        announce({ type: "Warning", reason: "ConfigRejected", message });
      },
    });

    isServing = true;
    void failure.then(() => {
      lifetime.abort();
      return server.stop();
    });
    const { address } = server;
    logger.info(
      {
        address,
        httpAddress,
        name: owner,
        namespace,
        groups: fleet.groups.size,
        instances: fleet.instances.size,
      },
      "serving",
    );
    return {
      address,
      httpAddress,
      failure,
      async stop() {
        if (signal.aborted) return;
        isServing = false;
        await server.stop();
        // Dropping finished launches from the ledger keeps a restart from repeating one whose node is deleted meanwhile.
        committer.markStale();
        await committer.submit(() => {}).catch(() => {});
        engine.halt();
        await store.release().catch(() => {});
        lifetime.abort();
      },
    };
  }

  try {
    return await start();
  } catch (cause) {
    lifetime.abort();
    if (hasStatus(cause, 401, 403))
      throw new Error(
        `${client.server}: ${cause.message}. Check the credentials; \`doctor\` lists missing rights.`,
        { cause },
      );
    if (cause instanceof Error && "syscall" in cause)
      throw new Error(`cannot reach ${client.server}: ${messageOf(cause)}`, { cause });
    throw cause;
  }
}
