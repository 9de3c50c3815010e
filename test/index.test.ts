import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { packagePath } from "../src/package/index.js";
import { runProgram } from "./cli/run-cli.js";

it('pins what "afterstate" exports', async () => {
  expect(Object.keys(await import("../src/index.js")).sort()).toMatchInlineSnapshot(`
    [
      "ClientError",
      "ConversationClient",
      "InputError",
      "Random",
      "RowError",
      "ServerClient",
      "StageError",
      "ToolClient",
      "ToolError",
      "createServer",
      "defineFamily",
      "defineTable",
      "defineTask",
      "defineTool",
      "evaluate",
      "isExactNumber",
      "loadBenchmark",
      "loadScenario",
      "numberFrom",
      "parseJson",
      "readRun",
      "startEpisode",
      "stringifyJson",
      "z",
    ]
  `);
});

it('pins what "afterstate/kit" exports', async () => {
  expect(Object.keys(await import("../src/scenario/kit/index.js")).sort()).toMatchInlineSnapshot(`
    [
      "ASKS",
      "LEVELS",
      "SolverSteps",
      "TaskBuilder",
      "addDays",
      "amountSchema",
      "askFor",
      "composeFamilies",
      "createTicket",
      "created",
      "daysBetween",
      "definePolicy",
      "defineRequest",
      "defineRule",
      "documentTools",
      "dollars",
      "everyPage",
      "expecting",
      "inventPerson",
      "isoDate",
      "listTickets",
      "notifications",
      "outbox",
      "pageSchema",
      "paginate",
      "phrases",
      "policySearch",
      "roundMoney",
      "rowWith",
      "sendNotification",
      "spokenDate",
      "ticketing",
      "tickets",
      "titleCase",
      "updateTicket",
      "updated",
      "weekday",
    ]
  `);
});

/** The names in a module's export lists that stand for types alone, through every `export *`. */
function exportedTypes(file: string): string[] {
  const text = readFileSync(file, "utf8");
  const lists = [...text.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, all, list]) =>
    list.split(",").flatMap((item) => (all || /^\s*type /.test(item) ? (/(\w+)\s*$/.exec(item)?.[1] ?? []) : [])),
  );
  const others = [...text.matchAll(/^export \* from "(.*)\.js"/gm)].map(([, path]) =>
    join(dirname(file), `${path}.ts`),
  );
  return [...lists, ...others.flatMap(exportedTypes)];
}

// test/library/public-types.ts pins their shapes.
it('pins the names of the types that "afterstate" exports', () => {
  expect(exportedTypes(packagePath("src/index.ts")).sort()).toMatchInlineSnapshot(`
    [
      "Agent",
      "AgentEpisode",
      "AgentSpend",
      "CallPattern",
      "CallRequest",
      "Check",
      "CheckInput",
      "CheckResult",
      "ClientOptions",
      "Clock",
      "ComputedTask",
      "Conduct",
      "ConversationAction",
      "ConversationObservation",
      "CopyContext",
      "Effect",
      "Episode",
      "EvaluateOptions",
      "Event",
      "ExactNumber",
      "Expect",
      "Fact",
      "Family",
      "Finding",
      "FrameLimits",
      "GeneratedTask",
      "GeneratorContext",
      "Json",
      "JsonObject",
      "LabelledAgent",
      "LaterRequest",
      "LevelEntry",
      "LoadOptions",
      "Manifest",
      "Message",
      "ModelConfig",
      "ModelSummary",
      "Offer",
      "Outcome",
      "ProgramConfig",
      "ResetRequest",
      "Result",
      "ResultOf",
      "Row",
      "RowOf",
      "Run",
      "RunOutcome",
      "RunProgress",
      "RunStart",
      "Scenario",
      "Server",
      "ServerOptions",
      "SessionOptions",
      "SessionState",
      "SolverAgent",
      "Stage",
      "StartOptions",
      "StartingRows",
      "Store",
      "StoreCopy",
      "Summary",
      "Table",
      "TableRef",
      "Task",
      "TaskEntry",
      "TaskScope",
      "Tool",
      "ToolAction",
      "ToolAnswer",
      "ToolCallResult",
      "ToolContext",
      "ToolObservation",
      "ToolSpec",
      "Trial",
      "TrialFilter",
      "UserBrief",
      "Value",
      "WireMessage",
      "WireTool",
      "World",
    ]
  `);
});

it('loads neither the server, the evaluator nor the scenario loader with "afterstate"', async () => {
  const script = `
    import { Session } from "node:inspector";
    const inspector = new Session();
    inspector.connect();
    inspector.on("Debugger.scriptParsed", ({ params }) => console.log(params.url));
    inspector.post("Debugger.enable");
    await import(${JSON.stringify(pathToFileURL(packagePath("dist/index.js")))});`;
  const { stdout } = await runProgram(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toContain("/dist/library/index.js");
  expect(stdout).not.toMatch(
    /\/dist\/(server|eval|report|runs)\/|\/scenario\/load\.js|node_modules\/(fastify|jiti|bullmq)\//,
  );
});
