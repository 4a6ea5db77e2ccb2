import type { Socket } from "node:net";
import { logVerbosity, Server, ServerCredentials, setLogVerbosity } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { ReflectionService } from "@grpc/reflection";
import { HealthImplementation, protoPath as healthProto } from "grpc-health-check";
import { messageOf } from "../../base/errors.js";
import { limits } from "../config/limits.js";
import { methods } from "../config/simulation.js";
import type { Method } from "../config/simulation.js";
import { formatAddress } from "./address.js";
import type { Address } from "./address.js";
import { ignoreClosedStreams } from "./closed-streams.js";
import { answerAtOnce, dispatch, perNodeMethods } from "./dispatch.js";
import type { DispatchOptions } from "./dispatch.js";
import { listen } from "./listen.js";
import { relay } from "./relay.js";
import { definition, serviceName } from "./schema.js";
import type { Handshake } from "./server-tls.js";
import { shortcut } from "./shortcut/shortcut.js";

export interface GrpcServerOptions extends DispatchOptions {
  address: Address;
  handshake?: Handshake;
  /** False sends every call through grpc-js. */
  shortcut: boolean;
}

export interface GrpcServer {
  address: string;
  stop(): Promise<void>;
}

const pathOf = (method: Method): string => `/${serviceName}/${method}`;
// Long enough for a call that is waiting on its write.
const graceMs = 5000;

export async function startGrpcServer(options: GrpcServerOptions): Promise<GrpcServer> {
  const { address, handshake } = options;
  // The library would print failures a second time, outside our JSON log.
  if (!process.env.GRPC_VERBOSITY) setLogVerbosity(logVerbosity.NONE);
  const server = new Server({
    "grpc.max_receive_message_length": limits.requestBytes,
    // Each unanswered call holds memory. A client waits with any further ones.
    "grpc.max_concurrent_streams": limits.callsInFlight,
    "grpc.enable_channelz": 0,
  });
  ignoreClosedStreams(server);
  const asIs = (bytes: Buffer): Buffer => bytes;
  for (const method of methods)
    server.register(pathOf(method), dispatch(method, options), asIs, asIs, "unary");
  const health = new HealthImplementation({ "": "SERVING", [serviceName]: "SERVING" });
  health.addToServer(server);
  new ReflectionService({ ...definition, ...loadSync(healthProto) }).addToServer(server);

  // The shortcut reads plaintext, so TLS ends before it.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const answers = new Map(perNodeMethods.map((method) => [pathOf(method), answerAtOnce(method, options)]));
  let isStopping = false;
  function serve(socket: Socket): void {
    if (isStopping) socket.destroy();
    else if (options.shortcut) injector.injectConnection(shortcut(socket, answers));
    else injector.injectConnection(handshake ? relay(socket) : socket);
  }
  const listener = await listen(address, handshake?.(serve) ?? serve).catch((cause: unknown) => {
    server.forceShutdown();
    throw new Error(
      `cannot listen on ${formatAddress(address)}; choose another --listen (${messageOf(cause)})`,
      {
        cause,
      },
    );
  });
  return {
    address: formatAddress(listener.address),
    async stop() {
      isStopping = true;
      for (const service of ["", serviceName]) health.setStatus(service, "NOT_SERVING");
      server.tryShutdown(() => {});
      await listener.close(graceMs);
    },
  };
}
