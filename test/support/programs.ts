import which from "which";

/** CI installs every such program, so there a missing one fails the test. */
export function needProgram({ skip }, name) {
  const path = which.sync(name, { nothrow: true });
  skip(!path && !process.env.CI, `${name} is not on PATH`);
  return path ?? name;
}
