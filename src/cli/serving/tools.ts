import { Console } from "node:console";
import type { Command } from "commander";
import { InProcessBackend } from "../../backends/in-process.js";
import type { ToolServerOptions, ToolSource } from "../../backends/mcp/tool-server.js";
import { EPISODE_LIMITS } from "../../episode/limits.js";
import { InputError } from "../../errors/input-error.js";
import { Store } from "../../world/store.js";
import { commaList, wholeNumber } from "../arguments.js";
import { listen, stopSignal } from "./listen.js";

interface ToolsFlags {
  readonly port?: number;
  readonly host: string;
  readonly trusted?: boolean;
  readonly maxSessions: number;
  readonly idleSeconds: number;
  readonly allowAnonymous?: boolean;
  readonly allowedHosts?: string[];
  readonly allowedOrigins?: string[];
}

/** The longest delay that a timer can hold. */
const LONGEST_IDLE_SECONDS = Math.floor(2 ** 31 / 1000);

export function addToolsCommand(program: Command): void {
  program
    .command("tools")
    .description("serve a scenario's tools as a plain MCP server, with a world for each MCP session")
    .argument("<scenario>", "a built-in name or a folder")
    .option("--port <n>", "serve Streamable HTTP in place of stdio; 0 picks a free port", wholeNumber(0, 65_535))
    .option("--host <address>", "the address to bind", "127.0.0.1")
    .option("--trusted", "answer load_state and dump_state; not for an agent that connects directly")
    .option("--max-sessions <n>", "MCP sessions at once", wholeNumber(1), 1024)
    .option("--idle-seconds <n>", "drop a session after this long", wholeNumber(1, LONGEST_IDLE_SECONDS), 1800)
    .option("--allow-anonymous", "bind an address other than loopback without AFTERSTATE_TOKEN")
    .option("--allowed-hosts <names>", "further names to accept in Host", commaList)
    .option("--allowed-origins <origins>", "further origins to accept", commaList)
    .action(async (name: string, flags: ToolsFlags, command: Command) => {
      const options: ToolServerOptions = {
        trusted: flags.trusted ?? false,
        warn: (message) => process.stderr.write(`afterstate: ${message}\n`),
      };
      if (flags.port !== undefined) return serveHttp(await loadTools(name), flags, options);
      if (command.getOptionValueSource("host") === "cli") {
        throw new InputError("bad_flag", "--host needs --port. Without a port, the tools are served on stdio.");
      }
      // Stdout is the protocol's, whatever a scenario's code logs.
      globalThis.console = new Console(process.stderr);
      const { serveToolsOnStdio } = await import("../../backends/mcp/tool-stdio.js");
      await serveToolsOnStdio(await loadTools(name), options);
    });
}

async function loadTools(nameOrFolder: string): Promise<ToolSource> {
  const { loadScenario } = await import("../../scenario/load.js");
  const { baseState } = await import("../../scenario/state.js");
  const { codeSource } = await import("../../files/yaml-file.js");
  const { name, version, instructions, external, parts } = await loadScenario(nameOrFolder);
  if (external) {
    throw new InputError(
      "external_tools",
      `"${name}" uses MCP servers of its own. Only in-process tools can be served.`,
    );
  }
  const known = { specs: parts.specs, open: false };
  return {
    name,
    version,
    instructions,
    open(tables) {
      const { snapshot } = tables ? baseState(codeSource(name, "state"), [], tables, known) : parts.state;
      return new InProcessBackend(parts.tools, new Store(snapshot), EPISODE_LIMITS.toolTimeoutMs);
    },
  };
}

async function serveHttp(source: ToolSource, flags: ToolsFlags, options: ToolServerOptions): Promise<void> {
  const { toolApp } = await import("../../backends/mcp/tool-app.js");
  const { guardAccess } = await import("../../server/access.js");
  const { host, port = 0, maxSessions, idleSeconds } = flags;
  const app = toolApp(source, { ...options, maxSessions, idleMs: idleSeconds * 1000 }, (bare) => {
    bare.addHook("onRoute", (route) => {
      if (route.url === "/health") route.config = { ...route.config, access: "anyone" };
    });
    guardAccess(bare, { ...flags, token: process.env.AFTERSTATE_TOKEN?.trim() || undefined });
  });
  const stopped = stopSignal();
  process.stdout.write(`The tools of ${source.name} are at ${await listen(app, host, port)}/mcp\n`);
  await stopped;
  await app.close();
}
