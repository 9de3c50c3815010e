import type { Command } from "commander";
import { InputError, schemaProblemSummary } from "../../errors/index.js";
import { type AccessRules, type AgentSettings, type Limits, limitsSchema } from "../../server/index.js";
import type { ActorFlags } from "../arguments.js";
import { adminToken, commaList, harnessToken, isSwitchedOn } from "../arguments.js";
import { type Config, configTextOf, readConfigFromText } from "../config.js";
import { preferFolders } from "../scenario-names.js";
import { type ReplicaFlags, type ReplicaSettings, replicaSettingsFrom } from "./replica.js";

export interface ServeFlags extends ActorFlags, ReplicaFlags {
  readonly host?: string;
  readonly port?: number;
  readonly workers?: number;
  readonly agentHost?: string;
  readonly agentPort?: number;
  readonly agentUrl?: string;
  readonly maxSessions?: number;
  readonly limit?: readonly string[];
  readonly record?: string;
  readonly allowAnonymous?: boolean;
  readonly allowedHosts?: readonly string[];
  readonly allowedOrigins?: readonly string[];
  readonly logLevel?: string;
}

/** The config's limits, overridden by `name=value` settings. */
function limitsFrom(config: Config, settings: readonly string[] = []): Limits {
  const given = settings.map((setting) => {
    const [name = "", value = ""] = setting.split("=");
    if (!/^\d+(\.\d+)?$/.test(value.trim()))
      throw new InputError("bad_flag", `--limit takes name=number, not "${setting}".`);
    return [name.trim(), Number(value)];
  });
  const limits = { ...config.limits, ...Object.fromEntries(given) };
  const parsed = limitsSchema.safeParse(limits);
  if (parsed.success) return parsed.data;
  throw new InputError("bad_flag", `--limit ${schemaProblemSummary(limitsSchema, limits)}`);
}

function allowsAnonymous(flags: ServeFlags, command: Command): boolean | undefined {
  if (command.getOptionValueSource("allowAnonymous") !== "env") return flags.allowAnonymous;
  return isSwitchedOn("AFTERSTATE_ALLOW_ANONYMOUS");
}

/** `host` is the server's own address, which is the default for `--agent-host`. */
function agentSettingsFrom(flags: ServeFlags, { serve = {} }: Config, host: string): AgentSettings & { port?: number } {
  const url = flags.agentUrl || serve.agent_url;
  const port = flags.agentPort ?? serve.agent_port;
  const agentHost = flags.agentHost || serve.agent_host;
  if (port !== undefined) return { url, port, host: agentHost ?? host };
  if (agentHost) throw new InputError("bad_flag", "--agent-host needs --agent-port.");
  return { url };
}

function accessFrom(flags: ServeFlags, { serve = {} }: Config, command: Command): AccessRules & { host: string } {
  return {
    host: flags.host || serve.host || "127.0.0.1",
    token: harnessToken(),
    adminToken: adminToken(),
    allowAnonymous: allowsAnonymous(flags, command) ?? serve.allow_anonymous,
    allowedHosts: flags.allowedHosts ?? serve.allowed_hosts,
    allowedOrigins: flags.allowedOrigins ?? serve.allowed_origins,
  };
}

/**
 * Every setting of `serve`, from flags, variables and the config. It is plain data, so that it can be sent to a worker.
 */
export interface ServeCommand extends ReplicaSettings {
  /** The scenarios' names or folders. */
  readonly scenarioNames: readonly string[];
  readonly flags: ServeFlags;
  readonly configText: string | undefined;
  readonly workers: number;
  readonly port: number;
  readonly access: AccessRules & { host: string };
  readonly agents: AgentSettings & { port?: number };
  readonly limits: Limits;
  readonly record: string | undefined;
  readonly logLevel: string;
}

export function serveCommandFrom(
  names: readonly string[],
  flags: ServeFlags,
  cli: Command,
): { command: ServeCommand; config: Config } {
  const configText = configTextOf(flags.config);
  const config = readConfigFromText(flags.config, configText);
  const { serve = {} } = config;
  const access = accessFrom(flags, config, cli);
  const typed = [names, commaList(process.env.AFTERSTATE_SCENARIOS ?? "")];
  const maxSessions = flags.maxSessions ? [`sessions=${flags.maxSessions}`] : [];
  const command = {
    flags,
    configText,
    access,
    agents: agentSettingsFrom(flags, config, access.host),
    ...replicaSettingsFrom(flags, config),
    limits: limitsFrom(config, [...(flags.limit ?? []), ...maxSessions]),
    scenarioNames: [...typed.map(preferFolders), config.scenarios ?? []].find((list) => list.length) ?? [],
    workers: flags.workers ?? serve.workers ?? 1,
    port: flags.port ?? serve.port ?? 8000,
    record: flags.record || serve.record,
    logLevel: flags.logLevel ?? serve.log_level ?? "info",
  };
  return { command, config };
}
