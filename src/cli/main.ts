#!/usr/bin/env node
import { CommanderError } from "commander";
import { InputError, messageOf } from "../base/errors.js";
import { createProgram } from "./program.js";

// `... | head` closes the pipe early, which is no failure of ours.
process.stdout.on("error", () => process.exit());

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    process.stderr.write(`error: ${messageOf(error)}\n`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
