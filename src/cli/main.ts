#!/usr/bin/env node
import { runProgram } from "./program.js";

// `... | head` closes the pipe early, which is no failure of ours.
process.stdout.on("error", () => process.exit());

await runProgram(process.argv.slice(2));
