import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { isDeepStrictEqual } from "node:util";
import { experimental } from "@grpc/grpc-js";
import type { ServerCredentials } from "@grpc/grpc-js";
import type { Logger } from "pino";
import { InputError, messageOf } from "../errors.js";

export interface TlsFiles {
  cert: string;
  key: string;
  clientCa: string;
}

type Material = experimental.IdentityCertificateUpdate & experimental.CaCertificateUpdate;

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
    return { certificate, privateKey, caCertificate };
  });
}

/**
 * Mutual TLS from files that may be replaced at any time. The library's own file watcher is not used, as it
 * drops the working certificate when it meets a broken one.
 */
export function rotatingCredentials(files: TlsFiles, logger: Logger, signal: AbortSignal): ServerCredentials {
  let material = readMaterial(files);
  let lastProblem = "";
  const listeners = new Set<(update: Material) => void>();
  const add = (listener: (update: Material) => void): void => {
    listeners.add(listener);
    process.nextTick(() => listener(material));
  };
  const remove = (listener: (update: Material) => void): void => void listeners.delete(listener);

  const timer = setInterval(() => {
    try {
      const next = readMaterial(files);
      lastProblem = "";
      if (isDeepStrictEqual(next, material)) return;
      material = next;
      for (const listener of listeners) listener(material);
      logger.info("certificates reloaded");
    } catch (error) {
      if (messageOf(error) !== lastProblem)
        logger.error(`keeping the last good certificates: ${messageOf(error)}`);
      lastProblem = messageOf(error);
    }
  }, 1000).unref();
  signal.addEventListener("abort", () => clearInterval(timer));

  const provider: experimental.CertificateProvider = {
    addCaCertificateListener: add,
    addIdentityCertificateListener: add,
    removeCaCertificateListener: remove,
    removeIdentityCertificateListener: remove,
  };
  return experimental.createCertificateProviderServerCredentials(provider, provider, true);
}
