// The commands that serve scenarios: `serve` and `tools`.
import type { Command } from "commander";
import { MAX_WORKERS } from "../../process/index.js";
import { addActorOptions, commaList, optionWithEnv, portNumber, wholeNumber } from "../arguments.js";
import { addBenchmarkOptions } from "../benchmarks.js";

/** The longest delay that a timer can hold. */
const MAX_IDLE_SECONDS = Math.floor(2 ** 31 / 1000);

function addServe(program: Command): void {
  const serve = program
    .command("serve")
    .description("run the environment server")
    .argument(
      "[scenario...]",
      "built-in names or folders, the default first (env: AFTERSTATE_SCENARIOS; default: every built-in)",
    )
    .addOption(optionWithEnv("--host <address>", "the address to bind (default: 127.0.0.1)"))
    .addOption(optionWithEnv("--port <number>", "0 picks a free one (default: 8000)").argParser(portNumber))
    .addOption(
      optionWithEnv("--workers <number>", "processes to share the sessions, one for each core (default: 1)").argParser(
        wholeNumber(1, MAX_WORKERS),
      ),
    )
    .addOption(
      optionWithEnv("--agent-port <number>", "serve agent URLs on this port, and nothing else there").argParser(
        portNumber,
      ),
    )
    .addOption(optionWithEnv("--agent-host <address>", "the address to bind for --agent-port (default: --host)"))
    .addOption(optionWithEnv("--agent-url <url>", "what agent URLs start with, behind a proxy or in a container"))
    .addOption(optionWithEnv("--max-sessions <number>", "open sessions (default: 16384)").argParser(wholeNumber(1)))
    .addOption(optionWithEnv("--limit <name=value>", "any other limit; may be repeated").argParser(commaList))
    .addOption(optionWithEnv("--record <dir>", "write every finished episode to this run folder"))
    .addOption(optionWithEnv("--allow-anonymous", "serve an address other than loopback without AFTERSTATE_TOKEN"))
    .addOption(optionWithEnv("--allowed-hosts <names>", "names to accept in the Host header").argParser(commaList))
    .addOption(optionWithEnv("--allowed-origins <origins>", "other origins to accept").argParser(commaList))
    .addOption(optionWithEnv("--replica <name>", "this server's name behind a proxy; its ids start with it"))
    .addOption(optionWithEnv("--peers <urls>", "the replicas that /admin/episodes asks too").argParser(commaList))
    .addOption(
      optionWithEnv("--load-port <number>", "answer HAProxy's agent check here").argParser(wholeNumber(1, 65_535)),
    )
    .addOption(
      optionWithEnv(
        "--drain-seconds <number>",
        "how long episodes may go on after SIGTERM (default: 300 with --replica, else 0)",
      ).argParser(wholeNumber(0, 86_400)),
    )
    .addOption(
      optionWithEnv("--log-level <level>", "(default: info)").choices(["debug", "info", "warn", "error", "silent"]),
    )
    .action(async (names: string[], flags, command: Command) =>
      (await import("./serve.js")).serve(names, flags, command),
    );
  addBenchmarkOptions(addActorOptions(serve));
}

function addTools(program: Command): void {
  program
    .command("tools")
    .description("serve a scenario's tools as a plain MCP server, with a world for each MCP session")
    .argument("<scenario>", "a built-in name or a folder")
    .option("--task <uid>", "serve this task's records, with its level's tools, instructions and documents")
    .option("--port <n>", "serve Streamable HTTP in place of stdio; 0 picks a free port", portNumber)
    .option("--host <address>", "the address to bind", "127.0.0.1")
    .option("--trusted", "answer load_state and dump_state; not for an agent that connects directly")
    .option("--max-sessions <n>", "MCP sessions at once", wholeNumber(1), 1024)
    .option("--idle-seconds <n>", "drop a session after this long", wholeNumber(1, MAX_IDLE_SECONDS), 1800)
    .option("--allow-anonymous", "bind an address other than loopback without AFTERSTATE_TOKEN")
    .option("--allowed-hosts <names>", "further names to accept in Host", commaList)
    .option("--allowed-origins <origins>", "further origins to accept", commaList)
    .action(async (name, flags, command) => (await import("./tools.js")).serveTools(name, flags, command));
}

/** Each command loads its code only when it is called. */
export function addServingCommands(program: Command): void {
  addServe(program);
  addTools(program);
}
