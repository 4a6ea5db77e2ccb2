import { execa } from "execa";

/** The words of a variable that holds more arguments for a command. */
export const argsIn = (name) => (process.env[name] ?? "").split(/\s+/).filter(Boolean);

/**
 * The container engine that TEST_ENGINE names, or with `auto` the first that answers.
 * A build downloads the base image and every program, so no engine is used unasked.
 */
export async function needEngine({ skip }) {
  const choice = process.env.TEST_ENGINE ?? "";
  skip(!choice, "TEST_ENGINE is not set to docker, podman or auto");
  if (choice !== "auto") return choice;
  for (const engine of ["docker", "podman"])
    if (!(await execa(engine, ["info"], { reject: false })).failed) return engine;
  return skip("neither docker nor podman has an engine that answers");
}
