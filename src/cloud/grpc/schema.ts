import { loadSync } from "@grpc/proto-loader";
import type { MessageTypeDefinition, PackageDefinition, ServiceDefinition } from "@grpc/proto-loader";
import { packageFile } from "../../base/package-files.js";
import type { ProtoGrpcType } from "./generated/externalgrpc.js";
import type { ProtoGrpcType as KubernetesProto } from "./generated/kubernetes.js";

const packageName = "clusterautoscaler.cloudprovider.v1.externalgrpc";
export const serviceName = `${packageName}.CloudProvider`;

// These options match the ones that `npm run generate` makes the types with.
const load = (file: string): PackageDefinition =>
  loadSync(packageFile(`proto/${file}`), { keepCase: true, longs: Number, defaults: true });

export const definition = load("externalgrpc.proto");
export const service = definition[serviceName] as ServiceDefinition;

function within<Messages>(all: PackageDefinition, prefix: string): Messages {
  return Object.fromEntries(
    Object.entries(all).map(([name, type]) => [name.slice(prefix.length + 1), type]),
  ) as Messages;
}

type Messages = Omit<
  ProtoGrpcType["clusterautoscaler"]["cloudprovider"]["v1"]["externalgrpc"],
  "CloudProvider"
>;

export const messages = within<Messages>(definition, packageName);
export const kubernetes = within<KubernetesProto["kubernetes"]>(load("kubernetes.proto"), "kubernetes");

export type Encodable<Name extends keyof Messages> = Parameters<Messages[Name]["serialize"]>[0];
export type Decoded<Name extends keyof Messages> = ReturnType<Messages[Name]["deserialize"]>;
export type Codec<In, Out> = Pick<MessageTypeDefinition<In, Out>, "serialize" | "deserialize">;

/** The `debug` text of a group that stands for a NodePool. */
export const nodePoolMark = "a NodePool, of fixed size";

export const instanceState = { running: 1, creating: 2, deleting: 3 } as const;
