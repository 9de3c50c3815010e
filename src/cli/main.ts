#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { InputError, StageError } from "../errors/index.js";
import { VERSION } from "../package/index.js";
import { plainText } from "../report/index.js";
import { addAuthoringCommands } from "./authoring/index.js";
import { addEvaluatingCommands } from "./evaluating/index.js";
import { addReadingCommands, addResultImporters } from "./reading/index.js";
import { addServingCommands } from "./serving/index.js";

const BAD_INPUT_STATUS = 2;

const program = new Command("afterstate")
  .description("Give an agent a stateful world behind MCP tools, and grade the records it leaves.")
  .version(VERSION)
  .exitOverride();

addServingCommands(program);
addEvaluatingCommands(program);
addReadingCommands(program);
addAuthoringCommands(program);
addResultImporters(program);

// A reader such as `head` may stop reading early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT_STATUS;
  else if (error instanceof InputError || error instanceof StageError) {
    process.stderr.write(`afterstate: ${plainText(error.message)}\n`);
    process.exitCode = error instanceof InputError ? BAD_INPUT_STATUS : 1;
  } else throw error;
}
