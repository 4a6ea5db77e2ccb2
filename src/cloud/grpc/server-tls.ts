import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { createSecureContext, createServer } from "node:tls";
import type { TLSSocket } from "node:tls";
import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import { InputError, messageOf } from "../../base/errors.js";
import { throttledWarning } from "../../base/throttled-warning.js";

export interface TlsFiles {
  cert: string;
  key: string;
  clientCa: string;
}

/** Takes what to do with an admitted client's connection, and gives what to do with a new one. */
export type Handshake = (serve: (socket: Socket) => void) => (socket: Socket) => void;

type Material = Record<"cert" | "key" | "ca", Buffer>;

function attempt<Result>(what: string, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    throw new InputError(`${what} (${messageOf(cause)}).`, { cause });
  }
}

function readCertificate(flag: string, path: string): Buffer {
  return attempt(`${flag} ${path}: pass a readable PEM certificate`, () => {
    const pem = readFileSync(path);
    new X509Certificate(pem.toString());
    return pem;
  });
}

function readMaterial({ cert, key, clientCa }: TlsFiles): Material {
  const certificate = readCertificate("--tls-cert", cert);
  const caCertificate = readCertificate("--tls-client-ca", clientCa);
  return attempt(`--tls-key ${key}: pass the unencrypted PEM key of ${cert}`, () => {
    const privateKey = readFileSync(key);
    createSecureContext({ cert: certificate, key: privateKey });
    // A context accepts a key of another type than the certificate's, and then fails every handshake.
    if (!new X509Certificate(certificate).checkPrivateKey(createPrivateKey(privateKey)))
      throw new Error("they do not match");
    return { cert: certificate, key: privateKey, ca: caCertificate };
  });
}

const advice: Record<string, string> = {
  ERR_SSL_PEER_DID_NOT_RETURN_A_CERTIFICATE: "it sent no certificate",
  ERR_SSL_WRONG_VERSION_NUMBER:
    "it speaks plaintext; set cert, key and cacert in the autoscaler's cloud config",
  ERR_SSL_TLSV1_ALERT_UNKNOWN_CA: "it does not trust the CA of --tls-cert",
  ERR_SSL_SSLV3_ALERT_BAD_CERTIFICATE: "it rejects --tls-cert; check its cacert, and the name in its address",
  ECONNRESET: "it hung up; it may not trust --tls-cert",
};

function whyRefused(error: NodeJS.ErrnoException, { authorizationError }: TLSSocket): string {
  if (authorizationError)
    return `its certificate fails the check against --tls-client-ca (${String(authorizationError)})`;
  // OpenSSL words one code in two ways.
  const code = (error.code ?? "").replace("SSL/TLS_ALERT", "SSLV3_ALERT");
  return advice[code] ? `${advice[code]} (${code})` : code || error.message;
}

/** Mutual TLS from files that may be replaced at any time. Broken ones leave the last good ones in force. */
export function rotatingTls(files: TlsFiles, logger: Logger, signal: AbortSignal): Handshake {
  let material = readMaterial(files);
  let lastProblem = "";
  // gRPC servers take their ciphers from this variable.
  const ciphers = process.env.GRPC_SSL_CIPHER_SUITES;
  const server = createServer({
    ...material,
    ciphers,
    requestCert: true,
    rejectUnauthorized: true,
    ALPNProtocols: ["h2"],
  });

  const warn = throttledWarning(logger, "a TLS client was refused");
  const clients = new WeakMap<Socket, string | undefined>();
  server.on("tlsClientError", (error, secured) => {
    // A closed socket has forgotten its peer, and Node offers no other way to the one beneath.
    const { _parent: socket } = secured as TLSSocket & { _parent: Socket };
    // A probe of the port sends nothing.
    if (socket.bytesRead > 0) warn(whyRefused(error, secured), { client: clients.get(socket) });
    // Node leaves one that timed out open.
    secured.destroy();
  });

  const timer = setInterval(() => {
    try {
      const next = readMaterial(files);
      lastProblem = "";
      if (isDeepStrictEqual(next, material)) return;
      server.setSecureContext({ ...next, ciphers });
      material = next;
      logger.info("certificates reloaded");
    } catch (error) {
      if (messageOf(error) !== lastProblem)
        logger.error(`keeping the last good certificates: ${messageOf(error)}`);
      lastProblem = messageOf(error);
    }
  }, 1000).unref();
  signal.addEventListener("abort", () => clearInterval(timer));

  return (serve) => {
    server.on("secureConnection", serve);
    return (socket) => {
      clients.set(socket, socket.remoteAddress);
      server.emit("connection", socket);
    };
  };
}
