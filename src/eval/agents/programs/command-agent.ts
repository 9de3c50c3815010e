import { mkdir } from "node:fs/promises";
import { InputError, messageOf, quote, StageError } from "../../../errors/index.js";
import { sha256 } from "../../../files/index.js";
import { EndpointSecrets, ModelError, UNKNOWN_USAGE } from "../../../models/index.js";
import { minimalEnvironment, onOneLine } from "../../../process/index.js";
import { canonicalJson } from "../../../world/index.js";
import type { Agent } from "../agent.js";
import type { AgentLog } from "../agent-log.js";
import { anchorFiles, parsableCommand, programVariables, type Variables } from "./command-line.js";
import { FLOOD_MIB, inNewFolder, type ProgramEnd, runProgram } from "./command-process.js";
import {
  fewWarnings,
  type OpenAgentUrl,
  type Outsider,
  playOutside,
  type Turn,
  type TurnEnd,
} from "./outside-agent.js";
import { Relay } from "./relay/relay.js";
import type { Upstream } from "./relay/upstream.js";

export interface Program {
  /** Its name in a run. */
  readonly label: string;
  /** A shell command. */
  readonly command: string;
  /** Where the files are that the command names. */
  readonly folder: string;
  readonly seconds: number;
  /** It is run once for each of its messages to the user, and not once for the whole trial. */
  readonly turns: boolean;
  readonly env: Variables;
  /** Its model's endpoint, to which each trial gets a relay. */
  readonly upstream: Upstream | undefined;
  /** It will be run elsewhere, so its variables needn't be set here. */
  readonly describedOnly: boolean;
}

/** The shell's statuses for a command that it can't run, or can't find. */
const UNSTARTED: readonly unknown[] = [126, 127];
/** EX_TEMPFAIL of sysexits.h, by which a program says that its own provider is down. */
const OUTAGE = 75;
/** Linux takes no variable of 128 KiB. */
const MAX_VARIABLE_BYTES = 130_000;
const QUOTED_OUTPUT = 400;

/** A relay's own key replaces these. */
const RELAY_KEYS = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY"];
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;

/** No variable can hold a NUL. */
const variable = (text: string): string => text.replaceAll("\0", "");

/** A user's own program. It acts through an agent URL, and is told nothing else of the run. */
export function commandAgent(program: Program, openDoor: OpenAgentUrl, warn: (message: string) => void): Agent {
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
    warn: fewWarnings(warn),
  };
  const replaced = fewWarnings(warn);
  const asked = new Set<string>();
  const onReplaced = (name: string): void => {
    if (asked.has(name)) return;
    asked.add(name);
    const keep = `To let it choose, name the model ${upstream?.target.provider}/*.`;
    replaced(`${label} asks for the model ${quote(name)}, and gets ${upstream?.id}. ${keep}`);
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
    async play(seat, log, signal) {
      const position = (): number => seat.local?.episode.transcript.length ?? 0;
      const trial = { log, signal, position, onReplaced, patienceMs: seconds * 500 };
      const relay = upstream && (await Relay.open(upstream, trial));
      try {
        await inNewFolder((cwd) => playOutside(seat, log, signal, new ProgramTrial(setup, cwd, log, relay), openDoor));
      } finally {
        await relay?.close();
        // A program that did its work without a request must have reached its model by another way.
        const bypassed = relay?.requests === 0 && position() > seat.opening.history.length;
        if (bypassed) setup.warn(`${label} ${BYPASSED}`);
        if (bypassed || !relay) log.spend(UNKNOWN_USAGE);
      }
    },
  };
}

const BYPASSED = "sent nothing to OPENAI_BASE_URL or ANTHROPIC_BASE_URL, so its cost is unknown.";

interface ProgramSetup extends Program {
  readonly variables: Readonly<Record<string, string>>;
  warn(message: string): void;
}

/** The runs of a program in one trial. They share a folder, in which it may keep what it likes. */
class ProgramTrial implements Outsider {
  readonly manner;
  readonly seconds;
  private readonly secrets = new EndpointSecrets();
  /** Of its last run, on one line. */
  private outputEnd = "";

  constructor(
    private readonly program: ProgramSetup,
    private readonly cwd: string,
    private readonly log: AgentLog,
    private readonly relay: Relay | undefined,
  ) {
    this.manner = program.turns ? ("conversation" as const) : ("tool" as const);
    this.seconds = program.seconds;
    const given = { ...program.variables, ...relay?.environment };
    for (const [name, text] of Object.entries(given)) if (SECRET_NAME.test(name)) this.secrets.add(text);
  }

  warn(problem: string): void {
    this.program.warn(`${this.program.label} ${problem} ${this.outputEnd}`.trim());
  }

  /** An apology for an outage is no reply to grade. */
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
    const clean = (text: string): string => text.replaceAll(turn.mcpUrl, "<url>");
    const shown = this.secrets.hide(clean(output));
    this.log.printed(shown);
    this.outputEnd = onOneLine(shown).slice(-QUOTED_OUTPUT);

    const outage = await this.relay?.outage(status !== 0);
    if (outage) throw outage;
    if (UNSTARTED.includes(status) && !turn.hasActed() && !this.relay?.requests) {
      const why = this.outputEnd || `status ${status}`;
      throw new ModelError("fatal", "no_program", `The agent's command can't start: ${why}`);
    }
    if (status === OUTAGE) {
      throw new StageError("provider", `The agent's program reports an outage. ${this.outputEnd}`.trim());
    }
    if (status === "stopped") return { reason: "agent_timeout", problem: `ran past ${this.seconds} s` };
    if (status === "flooded") return { reason: "agent_crash", problem: `was stopped at ${FLOOD_MIB} MiB of output` };
    if (status !== 0) return { reason: "agent_crash", problem: `exited (${status})` };
    if (cut) this.log.flags.add("output_cut");
    return { reply: this.secrets.hideExact(clean(stdout)).replaceAll("\r\n", "\n").trim() };
  }

  private async run({ mcpUrl, request, instructions, signal }: Turn, messages: string): Promise<ProgramEnd> {
    const env = {
      ...minimalEnvironment(),
      ...this.program.variables,
      ...this.relay?.environment,
      AFTERSTATE_MCP_URL: mcpUrl,
      AFTERSTATE_TASK: variable(request),
      AFTERSTATE_INSTRUCTIONS: variable(instructions),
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
