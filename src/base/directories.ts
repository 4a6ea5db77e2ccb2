import { homedir } from "node:os";
import { join, resolve } from "node:path";

function userDirectory(variable: string, fallback: string): string {
  return resolve(process.env[variable] || join(homedir(), fallback), "kwok-grpc-provider");
}

export function cacheDirectory(): string {
  return userDirectory("XDG_CACHE_HOME", ".cache");
}

export function labsDirectory(): string {
  return join(userDirectory("XDG_STATE_HOME", ".local/state"), "labs");
}
