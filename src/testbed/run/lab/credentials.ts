import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { createAuthority } from "./certificates.js";

export type SecretFiles = Record<"ca" | "cert" | "key" | "signer" | "tokens", string>;

/** Kept when a lab is stopped, so that service-account tokens stay valid. */
export async function writeSecrets(directory: string): Promise<SecretFiles> {
  const pki = (file: string): string => join(directory, "pki", file);
  const files = {
    ca: pki("ca.crt"),
    cert: pki("lab.crt"),
    key: pki("lab.key"),
    signer: pki("signer.key"),
    tokens: pki("tokens.csv"),
  };
  if (existsSync(files.tokens)) return files;
  await mkdir(pki(""), { recursive: true, mode: 0o700 });
  const authority = await createAuthority("kwok-grpc-provider lab");
  const contents = {
    ca: authority.cert,
    ...(await authority.issue("lab")),
    signer: generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
      type: "sec1",
      format: "pem",
    }),
    tokens: `${randomBytes(24).toString("hex")},admin,admin,system:masters\n`,
  };
  for (const [name, content] of Object.entries(contents))
    await writeFile(files[name as keyof SecretFiles], content, { mode: 0o600 });
  return files;
}

export function kubeconfigText(name: string, server: string, ca: string, token: string): string {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [
      { name, cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") } },
    ],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  });
}

export async function writeKubeconfig(
  file: string,
  name: string,
  server: string,
  secrets: SecretFiles,
): Promise<void> {
  const [token = ""] = (await readFile(secrets.tokens, "utf8")).split(",");
  await writeFile(file, kubeconfigText(name, server, await readFile(secrets.ca, "utf8"), token), {
    mode: 0o600,
  });
}
