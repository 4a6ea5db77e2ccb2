import { once } from "node:events";
import { lstat, rm } from "node:fs/promises";
import { connect } from "node:net";
import { promisify } from "node:util";
import { logVerbosity, Server, setLogVerbosity } from "@grpc/grpc-js";
import type { ServerCredentials } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { HealthImplementation, protoPath as healthProto } from "grpc-health-check";
import { loadSync } from "@grpc/proto-loader";
import { limits } from "../config/limits.js";
import { methods } from "../config/simulation.js";
import { messageOf } from "../errors.js";
import { formatAddress } from "./address.js";
import type { Address } from "./address.js";
import { dispatch } from "./dispatch.js";
import type { DispatchOptions } from "./dispatch.js";
import { definition, serviceName } from "./schema.js";

export interface GrpcServer {
  address: string;
  stop(): Promise<void>;
}

/** A killed server leaves its socket file behind; one that still answers is left alone. */
async function removeStaleSocket(path: string): Promise<void> {
  if (!(await lstat(path).catch(() => undefined))?.isSocket()) return;
  const probe = connect(path);
  await once(probe, "connect").then(
    () => void probe.destroy(),
    () => rm(path),
  );
}

export async function startGrpcServer(
  address: Address,
  credentials: ServerCredentials,
  options: DispatchOptions,
): Promise<GrpcServer> {
  // The library would print failures a second time, outside our JSON log.
  if (!process.env.GRPC_VERBOSITY) setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    "grpc.max_receive_message_length": limits.requestBytes,
    "grpc.enable_channelz": 0,
  });
  const asIs = (bytes: Buffer): Buffer => bytes;
  for (const method of methods)
    server.register(`/${serviceName}/${method}`, dispatch(method, options), asIs, asIs, "unary");
  const health = new HealthImplementation({ "": "SERVING", [serviceName]: "SERVING" });
  health.addToServer(server);
  new ReflectionService({ ...definition, ...loadSync(healthProto) }).addToServer(server);

  if ("socket" in address) await removeStaleSocket(address.socket);
  const port = await promisify(server.bindAsync.bind(server))(formatAddress(address), credentials).catch(
    (cause: unknown) => {
      throw new Error(
        `cannot listen on ${formatAddress(address)}; choose another --listen (${messageOf(cause)})`,
        { cause },
      );
    },
  );
  return {
    address: formatAddress("socket" in address ? address : { ...address, port }),
    async stop() {
      for (const service of ["", serviceName]) health.setStatus(service, "NOT_SERVING");
      // Long enough for a call that is waiting on its write.
      const timer = setTimeout(() => server.forceShutdown(), 5000);
      await promisify(server.tryShutdown.bind(server))();
      clearTimeout(timer);
    },
  };
}
