import { Console } from "node:console";
import type { Command } from "commander";
import { InProcessBackend } from "../../backends/in-process.js";
import type { ToolServerOptions, ToolSource } from "../../backends/mcp/serving/tool-server.js";
import { EPISODE_LIMITS } from "../../episode/limits.js";
import { InputError } from "../../errors/input-error.js";
import { codeSource } from "../../files/yaml-file.js";
import type { FolderTask } from "../../scenario/folder-task.js";
import { loadScenario } from "../../scenario/load.js";
import { findTask } from "../../scenario/select-task.js";
import { baseState } from "../../scenario/state.js";
import { listen } from "../../server/listen.js";
import { Store } from "../../world/store.js";
import { stopSignal } from "../signals.js";
import { harnessToken } from "../tokens.js";
import { warn } from "../warn.js";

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

async function loadTools(nameOrFolder: string, uid: string | undefined): Promise<ToolSource> {
  const scenario = await loadScenario(nameOrFolder);
  const { name, version, external, parts } = scenario;
  if (external) {
    await scenario.close();
    throw new InputError(
      "external_tools",
      `"${name}" uses MCP servers of its own. Only in-process tools can be served.`,
    );
  }
  const { state } = uid === undefined ? parts : (findTask([scenario], uid).task as FolderTask);
  const known = { specs: parts.specs, open: false };
  return {
    name,
    version,
    instructions: scenario.instructionsAt(state.level),
    open(tables) {
      const { snapshot } = tables ? baseState(codeSource(name, "state"), [], tables, known) : state;
      return new InProcessBackend(
        scenario.toolsAt(state.level),
        new Store(snapshot),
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
  const app = toolApp(source, { ...options, maxSessions, idleMs: idleSeconds * 1000 }, (bare) => {
    bare.addHook("onRoute", (route) => {
      if (route.url === "/health") route.config = { ...route.config, access: "anyone" };
    });
    guardAccess(bare, { ...flags, token: harnessToken() });
  });
  const stopped = stopSignal();
  process.stdout.write(`The tools of ${source.name} are at ${await listen(app, host, port)}/mcp\n`);
  process.stdout.write("A client of MCP 2026-07-28, which has no sessions, names its world: /mcp/NAME\n");
  await stopped;
  await app.close();
}

export async function serveTools(name: string, flags: ToolsFlags, command: Command): Promise<void> {
  const options: ToolServerOptions = { trusted: flags.trusted ?? false, warn };
  if (flags.port !== undefined) return serveHttp(await loadTools(name, flags.task), flags, options);
  if (command.getOptionValueSource("host") === "cli") {
    throw new InputError("bad_flag", "--host needs --port. Without a port, the tools are served on stdio.");
  }
  // Stdout is the protocol's, whatever a scenario's code logs.
  globalThis.console = new Console(process.stderr);
  const { serveToolsOnStdio } = await import("../../backends/mcp/serving/tool-stdio.js");
  serveToolsOnStdio(await loadTools(name, flags.task), options);
}
