import type { Command } from "commander";
import { InputError } from "../../errors/input-error.js";
import { schemaComplaint } from "../../errors/schema-problem.js";
import type { AccessRules } from "../../server/access.js";
import type { AgentSettings } from "../../server/agent/agent-urls.js";
import { type Limits, limitsSchema } from "../../server/settings.js";
import type { ActorFlags } from "../actor-options.js";
import { saysYes } from "../arguments.js";
import type { Config } from "../config.js";
import { adminToken, harnessToken } from "../tokens.js";

export interface ServeFlags extends ActorFlags {
  readonly host?: string;
  readonly port?: number;
  readonly agentHost?: string;
  readonly agentPort?: number;
  readonly agentUrl?: string;
  readonly replica?: string;
  readonly peers?: readonly string[];
  readonly loadPort?: number;
  readonly drainSeconds?: number;
  readonly maxSessions?: number;
  readonly limit?: readonly string[];
  readonly record?: string;
  readonly allowAnonymous?: boolean;
  readonly allowedHosts?: readonly string[];
  readonly allowedOrigins?: readonly string[];
  readonly logLevel?: string;
}

/** The config's limits, with `name=value` settings over them. */
export function limitsFrom(config: Config, settings: readonly string[] = []): Limits {
  const given = settings.map((setting) => {
    const [name = "", value = ""] = setting.split("=");
    if (!/^\d+(\.\d+)?$/.test(value.trim()))
      throw new InputError("bad_flag", `--limit takes name=number, not "${setting}".`);
    return [name.trim(), Number(value)];
  });
  const limits = { ...config.limits, ...Object.fromEntries(given) };
  const parsed = limitsSchema.safeParse(limits);
  if (parsed.success) return parsed.data;
  throw new InputError("bad_flag", `--limit ${schemaComplaint(limitsSchema, limits)}`);
}

function allowsAnonymous(flags: ServeFlags, command: Command): boolean | undefined {
  if (command.getOptionValueSource("allowAnonymous") !== "env") return flags.allowAnonymous;
  return saysYes("AFTERSTATE_ALLOW_ANONYMOUS");
}

/** `host` is the server's own. */
export function agentSettingsFrom(
  flags: ServeFlags,
  { serve = {} }: Config,
  host: string,
): AgentSettings & { port?: number } {
  const url = flags.agentUrl || serve.agent_url;
  const port = flags.agentPort ?? serve.agent_port;
  const own = flags.agentHost || serve.agent_host;
  if (port !== undefined) return { url, port, host: own ?? host };
  if (own) throw new InputError("bad_flag", "--agent-host needs --agent-port.");
  return { url };
}

export function accessFrom(
  flags: ServeFlags,
  { serve = {} }: Config,
  command: Command,
): AccessRules & { host: string } {
  return {
    host: flags.host || serve.host || "127.0.0.1",
    token: harnessToken(),
    adminToken: adminToken(),
    allowAnonymous: allowsAnonymous(flags, command) ?? serve.allow_anonymous,
    allowedHosts: flags.allowedHosts ?? serve.allowed_hosts,
    allowedOrigins: flags.allowedOrigins ?? serve.allowed_origins,
  };
}
