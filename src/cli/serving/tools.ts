// `afterstate tools`: serves a scenario's tools as a plain MCP server, on stdio or over HTTP.
import { Console } from "node:console";
import type { Command } from "commander";
import { InProcessBackend } from "../../backends/index.js";
import type { ToolServerOptions, ToolSource } from "../../backends/mcp/serving/index.js";
import { EPISODE_LIMITS } from "../../episode/index.js";
import { InputError } from "../../errors/index.js";
import { playLimitsOf } from "../../eval/index.js";
import { codeSource } from "../../files/index.js";
import { baseState, type FolderScenario, type FolderTask, findTask, loadScenario } from "../../scenario/index.js";
import { listen } from "../../server/index.js";
import { WorldState } from "../../world/index.js";
import { harnessToken } from "../arguments.js";
import { warn } from "../output.js";
import { waitForStopSignal } from "../signals.js";

interface ToolsFlags {
  readonly task?: string;
  readonly port?: number;
  readonly host: string;
  readonly trusted?: boolean;
  readonly maxSessions: number;
  readonly idleSeconds: number;
  readonly allowAnonymous?: boolean;
  readonly allowedHosts?: string[];
  readonly allowedOrigins?: string[];
}

function toolsOf(scenario: FolderScenario, { task: uid, trusted }: ToolsFlags): ToolSource {
  const { name, version, external, parts } = scenario;
  if (external && trusted) {
    throw new InputError(
      "external_tools",
      `"${name}" uses MCP servers of its own, whose state --trusted can't load or dump. Leave the flag out.`,
    );
  }
  const options = { toolTimeoutMs: EPISODE_LIMITS.toolTimeoutMs, warn };
  const { state } = uid === undefined ? parts : (findTask([scenario], uid).task as FolderTask);
  const known = { specs: parts.specs, open: false };
  return {
    name,
    version,
    instructions: scenario.instructionsAt(state.level),
    start: external ? async () => scenario.openBackend(state, options) : undefined,
    open(tables) {
      const { snapshot } = tables ? baseState(codeSource(name, "state"), [], tables, known) : state;
      return new InProcessBackend(
        scenario.toolsAt(state.level),
        new WorldState(snapshot),
        EPISODE_LIMITS.toolTimeoutMs,
        state.documents,
      );
    },
  };
}

async function serveHttp(source: ToolSource, flags: ToolsFlags, options: ToolServerOptions): Promise<void> {
  const { toolApp } = await import("../../backends/mcp/serving/tool-app.js");
  const { guardAccess } = await import("../../server/access.js");
  const { host, port = 0, maxSessions, idleSeconds } = flags;
  const app = toolApp(source, { ...options, maxSessions, idleMs: idleSeconds * 1000 }, (emptyApp) => {
    emptyApp.addHook("onRoute", (route) => {
      if (route.url === "/health") route.config = { ...route.config, access: "anyone" };
    });
    guardAccess(emptyApp, { ...flags, token: harnessToken() });
  });
  const stopped = waitForStopSignal();
  process.stdout.write(`The tools of ${source.name} are at ${await listen(app, host, port)}/mcp\n`);
  process.stdout.write("A client of MCP 2026-07-28, which has no sessions, names its world: /mcp/NAME\n");
  await stopped;
  await app.close();
}

async function serveStdio(source: ToolSource, options: ToolServerOptions): Promise<void> {
  const { serveToolsOnStdio } = await import("../../backends/mcp/serving/tool-stdio.js");
  // Signals are caught only for a scenario with MCP servers, since they and their stores must be closed before the
  // exit.
  await serveToolsOnStdio(source, options, source.start && waitForStopSignal());
}

export async function serveTools(name: string, flags: ToolsFlags, command: Command): Promise<void> {
  const options: ToolServerOptions = { trusted: flags.trusted ?? false, warn };
  const onStdio = flags.port === undefined;
  if (onStdio && command.getOptionValueSource("host") === "cli") {
    throw new InputError("bad_flag", "--host needs --port. Without a port, the tools are served on stdio.");
  }
  // Stdout carries the protocol, so whatever a scenario's code logs goes to stderr.
  if (onStdio) globalThis.console = new Console(process.stderr);
  const scenario = await loadScenario(name);
  try {
    const source = toolsOf(scenario, flags);
    if (onStdio) return await serveStdio(source, options);
    const limitProcesses = scenario.usesProcesses && command.getOptionValueSource("maxSessions") === "default";
    await serveHttp(
      source,
      limitProcesses ? { ...flags, maxSessions: playLimitsOf().process_episodes } : flags,
      options,
    );
  } finally {
    await scenario.close();
  }
}
