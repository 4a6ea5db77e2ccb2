// A grpc-js server that answers every call with an empty message. Usage: node null-server.js SOCKET
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { service } from "../dist/cloud/grpc/schema.js";

const server = new Server({ "grpc.enable_channelz": 0 });
const [empty, asIs] = [Buffer.alloc(0), (bytes) => bytes];
for (const { path } of Object.values(service))
  server.register(path, (_, respond) => respond(null, empty), asIs, asIs, "unary");
server.bindAsync(`unix://${process.argv[2]}`, ServerCredentials.createInsecure(), () => {});
