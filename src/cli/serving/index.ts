import { type Command, Option } from "commander";
import { addActorOptions } from "../actor-options.js";
import { commaList, wholeNumber } from "../arguments.js";
import { addThinkingBoxOptions } from "../thinkingbox.js";
import { addToolsCommand } from "./tools.js";

/** A flag that an AFTERSTATE_* variable of the same name can set. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`AFTERSTATE_${option.name().replaceAll("-", "_").toUpperCase()}`);
}

export function addServingCommands(program: Command): void {
  const serve = program
    .command("serve")
    .description("run the environment server")
    .argument(
      "[scenario...]",
      "built-in names or folders, the default first (env: AFTERSTATE_SCENARIOS; default: every built-in)",
    )
    .addOption(setting("--host <address>", "the address to bind (default: 127.0.0.1)"))
    .addOption(setting("--port <number>", "0 picks a free one (default: 8000)").argParser(wholeNumber(0, 65_535)))
    .addOption(
      setting("--agent-port <number>", "serve agent URLs on this port, and nothing else there").argParser(
        wholeNumber(0, 65_535),
      ),
    )
    .addOption(setting("--agent-host <address>", "the address to bind for --agent-port (default: --host)"))
    .addOption(setting("--agent-url <url>", "what agent URLs start with, behind a proxy or in a container"))
    .addOption(setting("--max-sessions <number>", "open sessions (default: 16384)").argParser(wholeNumber(1)))
    .addOption(setting("--limit <name=value>", "any other limit; may be repeated").argParser(commaList))
    .addOption(setting("--record <dir>", "write every finished episode to this run folder"))
    .addOption(setting("--allow-anonymous", "serve an address other than loopback without AFTERSTATE_TOKEN"))
    .addOption(setting("--allowed-hosts <names>", "names to accept in the Host header").argParser(commaList))
    .addOption(setting("--allowed-origins <origins>", "other origins to accept").argParser(commaList))
    .addOption(setting("--replica <name>", "this server's name behind a proxy; its ids start with it"))
    .addOption(setting("--peers <urls>", "the replicas that /admin/episodes asks too").argParser(commaList))
    .addOption(setting("--load-port <number>", "answer HAProxy's agent check here").argParser(wholeNumber(1, 65_535)))
    .addOption(
      setting(
        "--drain-seconds <number>",
        "how long episodes may go on after SIGTERM (default: 300 with --replica, else 0)",
      ).argParser(wholeNumber(0, 86_400)),
    )
    .addOption(setting("--log-level <level>", "(default: info)").choices(["debug", "info", "warn", "error", "silent"]))
    .action(async (names: string[], flags, command: Command) =>
      (await import("./serve.js")).serve(names, flags, command),
    );
  addThinkingBoxOptions(addActorOptions(serve));
  addToolsCommand(program);
}
