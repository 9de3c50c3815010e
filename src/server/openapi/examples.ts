// Example requests for the API page. Without them it fills every optional key with a placeholder, which changes what a
// request means.
import type { ToolSpec } from "../../backends/index.js";
import { DONE_MARK } from "../../episode/index.js";
import type { Scenario } from "../../scenario/index.js";
import { type Json, type JsonObject, listOf, objectOf } from "../../world/index.js";

/** Request bodies, by the name under which the page offers them. The page starts with the first. */
type Examples = Readonly<Record<string, JsonObject>>;

const exampleOf = (schema: JsonObject): Json | undefined =>
  listOf(schema.examples)[0] ?? schema.default ?? listOf(schema.enum)[0];

const PLACEHOLDERS: JsonObject = { number: 1, integer: 1, boolean: false, array: [], object: {} };

/** A call of the first tool whose schema has an example of each required argument, or else of the first tool. */
function exampleCall(tools: readonly ToolSpec[]): JsonObject | undefined {
  const required = ({ inputSchema }: ToolSpec) =>
    listOf(inputSchema.required).map((name) => [name, objectOf(objectOf(inputSchema.properties)[`${name}`])] as const);
  const tool = tools.find((each) => required(each).every(([, schema]) => exampleOf(schema) !== undefined)) ?? tools[0];
  if (!tool) return undefined;
  const args = required(tool).map(([name, schema]) => [
    name,
    exampleOf(schema) ?? PLACEHOLDERS[`${schema.type}`] ?? "?",
  ]);
  return { type: "call_tool", tool_name: tool.name, arguments: Object.fromEntries(args) };
}

function stepExamples(call: JsonObject | undefined, toolDialect: boolean): Examples {
  const [question, reply] = ["Could you tell me more?", "That is all I can do."];
  const talk = (tool_name: string, text: string): JsonObject => ({ tool_name, arguments: { text } });
  const say = (content: string): JsonObject => ({ type: "submit_message", content });
  return {
    "List the tools": { action: { type: "list_tools" } },
    ...(call && { "Call a tool": { action: call } }),
    "Write to the user": { action: toolDialect ? talk("send_message", question) : say(question) },
    "Finish, and get the verdict": { action: toolDialect ? talk("finish_task", reply) : say(`${reply} ${DONE_MARK}`) },
  };
}

function bodyExamples(path: string, scenario: Scenario, call: JsonObject | undefined): Examples | undefined {
  const { splits } = scenario.catalog;
  const split = splits[0] ?? "test";
  const byRoute: Record<string, Examples> = {
    reset: { "By seed": { seed: 0 }, "By UID": { test_uid: scenario.catalog.uidAt(split, 0) } },
    step: stepExamples(call, path.endsWith("/tools/step")),
    tasks: { "One split": { split } },
    num_tasks: { "One split": { split } },
    task: { "The first task": { split, index: 0 } },
    task_range: { "The first ten": { split, start: 0, stop: 10 } },
    mcp: { "List the tools": { jsonrpc: "2.0", id: 1, method: "tools/list" } },
    plan: { "One scenario": { scenarios: [scenario.name], selection: { skip_judged: true } } },
  };
  return byRoute[path.slice(path.lastIndexOf("/") + 1)];
}

export interface Operation {
  readonly tags?: readonly string[];
  readonly parameters?: readonly { readonly name: string; example?: string }[];
  readonly requestBody?: { readonly content: Record<string, { examples?: object }> };
}

export interface ApiDocument {
  readonly paths: Readonly<Record<string, Readonly<Record<string, Operation>>>>;
}

/** Adds examples to the document. They work unedited on a server whose default scenario is `scenario`. */
export function addExamples({ paths }: ApiDocument, scenario: Scenario, tools: readonly ToolSpec[]): void {
  const call = exampleCall(tools);
  for (const [path, operations] of Object.entries(paths)) {
    const examples = Object.entries(bodyExamples(path, scenario, call) ?? {});
    for (const { parameters = [], requestBody } of Object.values(operations)) {
      for (const parameter of parameters) {
        if (parameter.name === "scenario" || parameter.name === "env") parameter.example = scenario.name;
      }
      const body = requestBody?.content["application/json"];
      if (body && examples.length > 0)
        body.examples = Object.fromEntries(examples.map(([name, value]) => [name, { value }]));
    }
  }
}
