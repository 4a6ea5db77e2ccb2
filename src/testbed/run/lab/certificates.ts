import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

export interface KeyPair {
  cert: string;
  key: string;
}

export interface Authority {
  cert: string;
  /** A certificate for 127.0.0.1 and localhost that works for a server or a client. */
  issue(commonName: string): Promise<KeyPair>;
}

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const generateKeys = (): Promise<webcrypto.CryptoKeyPair> =>
  webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);

export async function createAuthority(name: string): Promise<Authority> {
  const common = {
    signingAlgorithm: algorithm,
    // A scenario may set the lab's date.
    notBefore: new Date("1999-01-01"),
    notAfter: new Date("2100-01-01"),
  };
  const keys = await generateKeys();
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: [{ CN: [name] }],
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  return {
    cert: root.toString(),
    async issue(commonName) {
      const { publicKey, privateKey } = await generateKeys();
      const cert = await x509.X509CertificateGenerator.create({
        ...common,
        subject: [{ CN: [commonName] }],
        issuer: root.subjectName,
        publicKey,
        signingKey: keys.privateKey,
        extensions: [
          new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
          new x509.ExtendedKeyUsageExtension([
            x509.ExtendedKeyUsage.serverAuth,
            x509.ExtendedKeyUsage.clientAuth,
          ]),
          new x509.SubjectAlternativeNameExtension([
            { type: "ip", value: "127.0.0.1" },
            { type: "dns", value: "localhost" },
          ]),
        ],
      });
      return {
        cert: cert.toString(),
        key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
      };
    },
  };
}
