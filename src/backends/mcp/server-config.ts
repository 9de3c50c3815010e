// The schema of the `servers:` section of scenario.yaml, and functions that read a server's settings.
import { z } from "zod";
import { didYouMean } from "../../errors/index.js";
import type { ToolSpec } from "../backend.js";
import { SESSIONLESS_REVISION } from "./constants.js";

const REVISIONS = [SESSIONLESS_REVISION, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;

const RELAYED_KINDS = ["progress", "logs", "elicitation", "sampling", "roots"] as const;
export type RelayedKind = (typeof RELAYED_KINDS)[number];

const toolName = z.string().min(1);

const trustedCall = {
  tool: toolName.describe("The tool to call."),
  arguments: z
    .record(z.string(), z.json())
    .optional()
    .describe("Its arguments. The value $state is the starting state, and $state.TABLE is one table's rows."),
  visible: z.boolean().optional().describe("The agent may use this tool too. Default: false."),
};

const setupCall = z.strictObject(trustedCall);

const snapshotCall = z.strictObject({
  ...trustedCall,
  table: z.string().min(1).optional().describe("The result is this one table's rows, not a map of tables."),
  field: z.string().min(1).optional().describe("Read only this field of the result; dots go deeper, as in data.items."),
});

/**
 * A command's argument or a variable's value. YAML reads `8080` and `true` as a number and a boolean, so those are
 * accepted. A fraction is not, since `1.10` would lose a digit.
 */
const commandWord = z.union([
  z.string(),
  z.number().refine(Number.isSafeInteger, "Put this number in quotes"),
  z.boolean(),
]);

export const commandSchema = z
  .array(commandWord, "Write the program and its arguments as a list, such as [node, server.js]")
  .min(1);
export const environmentSchema = z.record(z.string(), commandWord);

/** One entry of `servers:` in scenario.yaml. */
export const serverConfigSchema = z
  .strictObject({
    command: commandSchema
      .optional()
      .describe("A stdio server's program and arguments, run once per episode in the scenario's folder."),
    env: environmentSchema
      .optional()
      .describe("Variables for the command. Here and in the command, $scratch is an empty folder for the episode."),
    cwd: z.string().min(1).optional().describe("The folder that the command runs in. Default: the scenario's."),
    url: z
      .string()
      .min(1)
      .optional()
      .describe(
        "A Streamable HTTP or SSE server's address. One MCP session per episode. Here and in the headers, $episode is a random id.",
      ),
    headers: z
      .record(z.string(), z.string())
      .optional()
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the notation being described
      .describe("Headers for the url. Both take ${VAR} and ${VAR:-default} from the operator's environment."),
    protocol: z.enum(REVISIONS).optional().describe("The only revision of MCP to speak. Default: negotiated."),
    setup: z
      .union([toolName, z.array(setupCall)])
      .optional()
      .describe("Loads the starting state: a trusted tool that takes {state}, or a list of calls."),
    snapshot: z
      .union([toolName, snapshotCall, z.array(snapshotCall).min(1), z.literal(false)])
      .optional()
      .describe(
        "Reads the state as {table: [rows]}: a trusted tool, a call or a list of calls. false: no state. Required unless there are stores.",
      ),
    warm: z
      .int()
      .min(0)
      .max(64)
      .optional()
      .describe("How many are kept started ahead, for a server that reads its store only when it is called."),
    exclusive: z.boolean().optional().describe("Its episodes share one state, so they are played one at a time."),
    relay: z
      .array(z.enum(RELAYED_KINDS))
      .optional()
      .describe("What its tools may report to an agent that speaks MCP, and ask of it. Default: progress."),
    hide: z.array(toolName).optional().describe("Tools that the agent can neither see nor call."),
    only: z.array(toolName).optional().describe("The only tools that the agent can see and call. Default: all."),
    owns: z
      .array(z.string().min(1))
      .optional()
      .describe("The tables that this server holds, where a scenario has several backends. Default: all."),
  })
  .superRefine((config, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    if ((config.command === undefined) === (config.url === undefined)) {
      refuse("command", "Give either `command` (stdio) or `url` (Streamable HTTP)");
    }
    if (config.env && !config.command) refuse("env", "`env` goes with `command`; a `url` takes `headers`");
    if (config.cwd && !config.command) refuse("cwd", "`cwd` goes with `command`");
    if (config.warm && config.exclusive)
      refuse("warm", "A server that is `exclusive` can't be started ahead of its turn");
    if (config.headers && !config.url) refuse("headers", "`headers` goes with `url`; a `command` takes `env`");
    if (config.url && !/^(https?:\/\/|\$(\{|env\.|store\.))/i.test(config.url))
      refuse("url", "Start it with http:// or https://");
  });

export type ServerConfig = z.infer<typeof serverConfigSchema>;

/** A setup or snapshot call, which afterstate makes itself and the agent doesn't see. */
export type TrustedCall = z.infer<typeof snapshotCall>;

export function setupCalls({ setup }: ServerConfig): readonly TrustedCall[] {
  return typeof setup === "string" ? [{ tool: setup, arguments: { state: "$state" } }] : (setup ?? []);
}

/**
 * What a server may pass on to the agent. The default is progress alone, because a log may reveal more than a result, a
 * server may ask questions only because it is told that it can, and with roots an agent could point it at the folder
 * that holds the answers.
 */
export const relayedKinds = ({ relay = ["progress"] }: ServerConfig): readonly RelayedKind[] => relay;

export const hasSnapshot = ({ snapshot }: ServerConfig): boolean => Boolean(snapshot);

export function snapshotCalls({ snapshot }: ServerConfig): readonly TrustedCall[] {
  if (!snapshot) return [];
  return typeof snapshot === "string" ? [{ tool: snapshot }] : [snapshot].flat();
}

/** The server's tools that the agent may see and call. */
export function agentTools(listed: readonly ToolSpec[], config: ServerConfig): ToolSpec[] {
  const names = listed.map((tool) => tool.name);
  for (const key of ["hide", "only"] as const) {
    // A misspelt name under `hide` would leave the real tool in the agent's reach.
    const unknown = config[key]?.find((tool) => !names.includes(tool));
    if (unknown) throw new Error(`\`${key}\` names "${unknown}", which it does not list.${didYouMean(unknown, names)}`);
  }
  const trusted = [...setupCalls(config), ...snapshotCalls(config)].filter((call) => !call.visible);
  const hidden = new Set([...(config.hide ?? []), ...trusted.map((call) => call.tool)]);
  return listed.filter(({ name }) => !hidden.has(name) && (config.only?.includes(name) ?? true));
}
