import { credentials, makeGenericClientConstructor, status } from "@grpc/grpc-js";
import type { ServiceError } from "@grpc/grpc-js";
import type { MethodDefinition } from "@grpc/proto-loader";
import { InputError } from "../../base/errors.js";
import type { Method } from "../config/simulation.js";
import type { CloudProviderDefinition } from "./generated/clusterautoscaler/cloudprovider/v1/externalgrpc/CloudProvider.js";
import { instanceState, nodePoolMark, service, serviceName } from "./schema.js";

type RequestOf<Name extends Method> = Parameters<CloudProviderDefinition[Name]["requestSerialize"]>[0];
type ReplyOf<Name extends Method> = ReturnType<CloudProviderDefinition[Name]["responseDeserialize"]>;

export interface ClientOptions {
  address: string;
  tls?: { ca: Buffer; cert?: Buffer; key?: Buffer; serverName?: string };
}

export interface ProviderClient {
  call<Name extends Method>(
    method: Name,
    request?: RequestOf<Name>,
    timeoutMs?: number,
  ): Promise<ReplyOf<Name>>;
  close(): void;
}

export function createProviderClient({ address, tls }: ClientOptions): ProviderClient {
  const Client = makeGenericClientConstructor({}, serviceName);
  const channel = tls ? credentials.createSsl(tls.ca, tls.key, tls.cert) : credentials.createInsecure();
  const client = new Client(address, channel, {
    "grpc.use_local_subchannel_pool": 1,
    ...(tls?.serverName && { "grpc.ssl_target_name_override": tls.serverName }),
  });
  return {
    call<Name extends Method>(method: Name, request: RequestOf<Name> = {}, timeoutMs = 30_000) {
      const { path, requestSerialize, responseDeserialize } = service[method] as MethodDefinition<
        object,
        object
      >;
      return new Promise<ReplyOf<Name>>((resolve, reject) => {
        const options = { deadline: Date.now() + timeoutMs };
        client.makeUnaryRequest(
          path,
          requestSerialize,
          responseDeserialize,
          request,
          options,
          (error, reply) => (error ? reject(error) : resolve(reply as ReplyOf<Name>)),
        );
      });
    },
    close: () => client.close(),
  };
}

export interface GroupSummary {
  id: string;
  min: number;
  max: number;
  target: number;
  running: number;
  creating: number;
  failed: number;
  deleting: number;
}

export async function listGroups(client: ProviderClient): Promise<GroupSummary[]> {
  const { nodeGroups } = await client.call("NodeGroups");
  const scalable = nodeGroups.filter(({ debug }) => debug !== nodePoolMark);
  const summaries = scalable.map(async ({ id, minSize: min, maxSize: max }) => {
    const [{ instances }, { targetSize }] = await Promise.all([
      client.call("NodeGroupNodes", { id }),
      client.call("NodeGroupTargetSize", { id }),
    ]);
    const count = (state: number): number =>
      instances.filter((instance) => instance.status?.state === state).length;
    const failed = instances.filter((instance) => instance.status?.error).length;
    const [running, deleting] = [count(instanceState.running), count(instanceState.deleting)];
    // Under a listDelay the target counts launches that the list does not show yet.
    const target = Math.max(targetSize, instances.length - deleting);
    return { id, min, max, target, running, creating: target - running - failed, failed, deleting };
  });
  return Promise.all(summaries);
}

/** Brings a group's target to `size`, and returns the target it had. Instances without a node go first. */
export async function scaleGroup(client: ProviderClient, id: string, size: number): Promise<number> {
  const { instances } = await client.call("NodeGroupNodes", { id });
  const inState = (state: number): typeof instances =>
    instances.filter((instance) => instance.status?.state === state);
  const members = [...inState(instanceState.running), ...inState(instanceState.creating)];
  const { targetSize } = await client.call("NodeGroupTargetSize", { id });
  if (size > targetSize) await client.call("NodeGroupIncreaseSize", { id, delta: size - targetSize });
  else if (size < targetSize && members.length < targetSize) {
    // Launches that are not listed yet can only be cancelled. That may take listed ones in their place, so look again.
    await client.call("NodeGroupDecreaseTargetSize", {
      id,
      delta: Math.max(size, members.length) - targetSize,
    });
    if ((await client.call("NodeGroupTargetSize", { id })).targetSize < targetSize)
      await scaleGroup(client, id, size);
    else throw new Error(`group "${id}" is changing; try again.`);
  } else if (size < targetSize) {
    const nodes = members.slice(size).map((instance) => ({ providerID: instance.id, name: instance.id }));
    await client.call("NodeGroupDeleteNodes", { id, nodes });
  }
  return targetSize;
}

/** Turns a gRPC failure into what a person should read. */
export function explainCallError(error: unknown, address: string): unknown {
  const { code, details } = error as Partial<ServiceError>;
  if (details === undefined) return error;
  if (code === status.NOT_FOUND || code === status.INVALID_ARGUMENT) return new InputError(details);
  const isUnreachable = code === status.UNAVAILABLE && /connect/i.test(details);
  return new Error(
    isUnreachable
      ? `no provider answers at ${address}, or it refused this client; check --address, the --tls-* flags and the provider's log (${details.replace(/\.? *Resolution note: *$/, "")})`
      : details,
  );
}
