// An agent that is a shell command, which is started anew for each trial or each turn.

import { mkdir } from "node:fs/promises";
import { InputError, messageOf, quote, StageError } from "../../../errors/index.js";
import { sha256 } from "../../../files/index.js";
import { EndpointSecrets, ModelError, UNKNOWN_USAGE } from "../../../models/index.js";
import { minimalEnvironment, onOneLine } from "../../../process/index.js";
import { canonicalJson } from "../../../world/index.js";
import { limitWarnings, type Warn } from "../../warnings.js";
import type { Agent } from "../agent.js";
import type { AgentLog } from "../agent-log.js";
import { anchorFiles, parsableCommand, programVariables, type Variables } from "./command-line.js";
import { inNewFolder, MAX_OUTPUT_MIB, type ProgramEnd, runProgram } from "./command-process.js";
import { type OpenAgentUrl, type OutsideAgentDriver, playOutside, type Turn, type TurnEnd } from "./outside-agent.js";
import { Relay } from "./relay/relay.js";
import type { Upstream } from "./relay/upstream.js";

export interface Program {
  /** Its name in a run. */
  readonly label: string;
  /** A shell command. */
  readonly command: string;
  /** The folder that file names in the command are relative to. */
  readonly folder: string;
  readonly seconds: number;
  /** If true, the command is run once for each of its messages to the user, rather than once for the whole trial. */
  readonly turns: boolean;
  readonly env: Variables;
  /** Its model's endpoint. Each trial reaches it through a relay of its own. */
  readonly upstream: Upstream | undefined;
  /** True if a queue worker will run it, so that its variables needn't be set here. */
  readonly describedOnly: boolean;
}

/** The shell's exit statuses for a command that it can't run or can't find. */
const CANNOT_START_STATUSES: readonly unknown[] = [126, 127];
/** EX_TEMPFAIL of sysexits.h, by which a program says that its own provider is down. */
const OUTAGE_STATUS = 75;
/** Linux refuses an environment variable of 128 KiB or more. */
const MAX_VARIABLE_BYTES = 130_000;
const MAX_QUOTED_CHARS = 400;

/** The relay overwrites these variables with a key of its own. */
const RELAY_KEYS = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY"];
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;

/** An environment variable can't hold a NUL character. */
const withoutNul = (text: string): string => text.replaceAll("\0", "");

/** Makes an agent of the operator's program. It acts through an agent URL, and is told nothing else about the run. */
export function commandAgent(program: Program, openAgentUrl: OpenAgentUrl, warn: Warn): Agent {
  const { label, seconds, turns, env, upstream } = program;
  const variables = program.describedOnly ? {} : programVariables(label, env);
  const leak = Object.entries(variables).find(
    ([name, text]) => !RELAY_KEYS.includes(name) && upstream?.isSecretIn(text),
  );
  if (leak) {
    const advice = "Leave it out: the program gets a key of its own in OPENAI_API_KEY and ANTHROPIC_API_KEY.";
    throw new InputError("bad_flag", `${label}: ${leak[0]} holds the real key of ${upstream?.id}. ${advice}`);
  }
  const setup = {
    ...program,
    command: anchorFiles(parsableCommand(label, program.command), program.folder),
    variables,
    warn: limitWarnings(warn),
  };
  const warnOfReplacement = limitWarnings(warn);
  const replacedModels = new Set<string>();
  const onReplaced = (name: string): void => {
    if (replacedModels.has(name)) return;
    replacedModels.add(name);
    const hint = `To let it choose, name the model ${upstream?.target.provider}/*.`;
    warnOfReplacement(`${label} asks for the model ${quote(name)}, and gets ${upstream?.id}. ${hint}`);
  };

  return {
    id: label,
    kind: "program",
    settings: {
      // A command line or a variable may hold a key. Its hash is enough to tell that a resumed run has another one.
      command_sha256: sha256(program.command),
      seconds,
      ...(!Array.isArray(env) && { env_sha256: sha256(canonicalJson(env)) }),
      ...(turns && { turns }),
      ...upstream?.settings,
    },
    inProcessOnly: true,
    preflight: async () => upstream?.probe(),
    async play(handle, log, signal) {
      const position = (): number => handle.local?.episode.transcript.length ?? 0;
      const trial = { log, signal, position, onReplaced, hangAfterMs: seconds * 500 };
      const relay = upstream && (await Relay.open(upstream, trial));
      try {
        await inNewFolder((cwd) =>
          playOutside(handle, log, signal, new ProgramTrial(setup, cwd, log, relay), openAgentUrl),
        );
      } finally {
        await relay?.close();
        // A program that did its work without a request must have reached its model by another way.
        const bypassed = relay?.requests === 0 && position() > handle.opening.history.length;
        if (bypassed) setup.warn(`${label} ${BYPASS_WARNING}`);
        if (bypassed || !relay) log.addUsage(UNKNOWN_USAGE);
      }
    },
  };
}

const BYPASS_WARNING = "sent nothing to OPENAI_BASE_URL or ANTHROPIC_BASE_URL, so its cost is unknown.";

interface ProgramSetup extends Program {
  readonly variables: Readonly<Record<string, string>>;
  warn(message: string): void;
}

/** Runs a program for the turns of one trial. The turns share a folder, in which the program may keep its state. */
class ProgramTrial implements OutsideAgentDriver {
  readonly talkMode;
  readonly seconds;
  private readonly secrets = new EndpointSecrets();
  /** The end of the output of its last turn, on one line. */
  private outputEnd = "";

  constructor(
    private readonly program: ProgramSetup,
    private readonly cwd: string,
    private readonly log: AgentLog,
    private readonly relay: Relay | undefined,
  ) {
    this.talkMode = program.turns ? ("conversation" as const) : ("tool" as const);
    this.seconds = program.seconds;
    const given = { ...program.variables, ...relay?.environment };
    for (const [name, text] of Object.entries(given)) if (SECRET_NAME.test(name)) this.secrets.add(text);
  }

  warn(problem: string): void {
    this.program.warn(`${this.program.label} ${problem} ${this.outputEnd}`.trim());
  }

  /**
   * Throws if the model's provider is down, so that the program's apology for the outage is not graded as its reply.
   */
  async beforeMessage(): Promise<void> {
    const outage = await this.relay?.outage(false);
    if (outage) throw outage;
  }

  async takeTurn(turn: Turn): Promise<TurnEnd> {
    const messages = JSON.stringify(turn.messages);
    if (turn.hasActed() && Buffer.byteLength(messages) > MAX_VARIABLE_BYTES) {
      return { reason: "agent_limit", problem: "said more than AFTERSTATE_MESSAGES can hold" };
    }
    this.relay?.nextTurn();
    const { status, stdout, cut, output } = await this.run(turn, messages);
    const hideUrl = (text: string): string => text.replaceAll(turn.mcpUrl, "<url>");
    const safeOutput = this.secrets.hide(hideUrl(output));
    this.log.addOutput(safeOutput);
    this.outputEnd = onOneLine(safeOutput).slice(-MAX_QUOTED_CHARS);

    const outage = await this.relay?.outage(status !== 0);
    if (outage) throw outage;
    if (CANNOT_START_STATUSES.includes(status) && !turn.hasActed() && !this.relay?.requests) {
      const why = this.outputEnd || `status ${status}`;
      throw new ModelError("fatal", "no_program", `The agent's command can't start: ${why}`);
    }
    if (status === OUTAGE_STATUS) {
      throw new StageError("provider", `The agent's program reports an outage. ${this.outputEnd}`.trim());
    }
    if (status === "stopped") return { reason: "agent_timeout", problem: `ran past ${this.seconds} s` };
    if (status === "flooded")
      return { reason: "agent_crash", problem: `was stopped at ${MAX_OUTPUT_MIB} MiB of output` };
    if (status !== 0) return { reason: "agent_crash", problem: `exited (${status})` };
    if (cut) this.log.flags.add("output_cut");
    return { reply: this.secrets.hideExact(hideUrl(stdout)).replaceAll("\r\n", "\n").trim() };
  }

  private async run({ mcpUrl, request, instructions, signal }: Turn, messages: string): Promise<ProgramEnd> {
    const env = {
      ...minimalEnvironment(),
      ...this.program.variables,
      ...this.relay?.environment,
      AFTERSTATE_MCP_URL: mcpUrl,
      AFTERSTATE_TASK: withoutNul(request),
      AFTERSTATE_INSTRUCTIONS: withoutNul(instructions),
      AFTERSTATE_MESSAGES: messages,
    };
    try {
      // Its last turn may have removed the folder.
      await mkdir(this.cwd, { recursive: true, mode: 0o700 });
      return await runProgram(this.program.command, this.cwd, env, signal);
    } catch (error) {
      throw new StageError("provider", `The agent's command can't start: ${messageOf(error)}`);
    }
  }
}
