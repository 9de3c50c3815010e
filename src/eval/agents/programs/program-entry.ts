// The entries of a config's `programs`, and the agents that they describe.
import { z } from "zod";
import { type ModelEntry, modelConfigSchema } from "../../../models/index.js";
import type { Agent } from "../agent.js";
import { commandAgent } from "./command-agent.js";
import type { OpenAgentUrl } from "./outside-agent.js";
import { Upstream } from "./relay/upstream.js";
import { serviceAgent } from "./service-agent.js";

const text = z.string().trim().min(1);

const ONLY_WITH = { command: ["turns", "env"], endpoint: ["api_key_env", "headers", "tls"] } as const;

/** One of a config's `programs`: a command to run, or the endpoint of a service. */
export const programSchema = z
  .strictObject({
    label: text.describe("Its name in a run. Default: program or service, with a number from the second on."),
    command: z.string().regex(/\S/, "must not be empty").describe("A shell command."),
    endpoint: text.describe("The base URL of an OpenAI-style chat endpoint."),
    model: z.union([modelConfigSchema, text]).describe("Its model: provider/name, a label from models, or an entry."),
    seconds: z.int().min(1).max(86_400).describe("Its time limit for a trial. Default: 600."),
    turns: z.boolean().describe("Run the command once for each message to the user. Default: false."),
    env: z
      .union([z.array(text), z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))])
      .describe("Names of variables to pass on, or variables with their values."),
    ...modelConfigSchema.pick({ api_key_env: true, headers: true, tls: true }).shape,
  })
  .partial()
  .superRefine((entry, context) => {
    const refuse = (message: string, ...path: string[]): void => context.addIssue({ code: "custom", message, path });
    if (Boolean(entry.command) === Boolean(entry.endpoint)) return refuse("Give either command or endpoint.");
    const other = entry.command ? "endpoint" : "command";
    for (const key of ONLY_WITH[other]) if (entry[key] !== undefined) refuse(`This goes only with ${other}.`, key);
  });

export type ProgramConfig = z.infer<typeof programSchema>;

/** An entry whose label and model have been resolved. */
export interface ProgramEntry extends Omit<ProgramConfig, "label" | "model"> {
  readonly label: string;
  readonly model?: ModelEntry | undefined;
  /** The folder that file names in the command are relative to. Default: the working directory. */
  readonly folder?: string | undefined;
}

/** What a program or service needs from the process that runs its trials. */
export interface ProgramHost {
  readonly openAgentUrl: OpenAgentUrl;
  /**
   * True if queue workers will play it, so that this machine needs none of its keys, certificates or variables.
   * Default: false.
   */
  readonly describedOnly?: boolean | undefined;
  warn(message: string): void;
}

/**
 * Makes the agent that an entry describes, without starting anything. Throws `InputError` for an entry that can't work.
 */
export function outsideAgent(entry: ProgramEntry, { openAgentUrl, warn, describedOnly = false }: ProgramHost): Agent {
  const { label, command, model, seconds = 600, turns = false, env = [], folder = process.cwd() } = entry;
  if (command === undefined) {
    const { endpoint: base_url, api_key_env, headers, tls } = entry;
    const connection = describedOnly ? { base_url } : { base_url, api_key_env, headers, tls };
    return serviceAgent({ label, seconds, model, connection }, openAgentUrl, warn);
  }
  const upstream = model && new Upstream(describedOnly ? withoutSecrets(model) : model, { keyless: describedOnly });
  return commandAgent({ label, command, folder, seconds, turns, env, upstream, describedOnly }, openAgentUrl, warn);
}

/** Drops the certificates and the headers' values. A manifest records only the names of the headers. */
function withoutSecrets({ tls, headers, ...model }: ModelEntry): ModelEntry {
  return { ...model, headers: headers && Object.fromEntries(Object.keys(headers).map((name) => [name, ""])) };
}
