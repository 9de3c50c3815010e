import { didYouMean, quote } from "../errors/index.js";
import type { ToolOutput, ToolSpec } from "./backend.js";

export function toolNotFound(name: string, tools: readonly ToolSpec[]): ToolOutput {
  const names = tools.map((tool) => tool.name);
  return { content: `There is no tool named ${quote(name)}.${didYouMean(name, names)}`, error: "tool_not_found" };
}

export function invalidArguments(name: string, complaint: string): ToolOutput {
  return { content: `Invalid arguments for ${name}. ${complaint}`, error: "invalid_args" };
}
