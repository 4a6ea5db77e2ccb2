// A server that answers every call with an empty message. Usage: node null-server.js grpc-js|http2 SOCKET
import { createServer } from "node:http2";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { service } from "../dist/grpc/schema.js";

const [kind, socket] = process.argv.slice(2);

if (kind === "grpc-js") {
  const server = new Server();
  const [empty, asIs] = [Buffer.alloc(0), (bytes) => bytes];
  for (const { path } of Object.values(service))
    server.register(path, (_, respond) => respond(null, empty), asIs, asIs, "unary");
  server.bindAsync(`unix://${socket}`, ServerCredentials.createInsecure(), () => {});
} else {
  const frame = Buffer.alloc(5);
  const answer = (stream) => {
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(frame);
  };
  createServer()
    .on("stream", (stream) => stream.resume().on("end", () => answer(stream)))
    .listen(socket);
}
