import type { Command } from "commander";

export function addEvaluatingCommands(_program: Command): void {}
