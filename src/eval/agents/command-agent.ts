import type { Episode } from "../../episode/episode.js";
import { callAnyTool, type ToolReply, toolInstructions, withTalkTools } from "../../episode/talk-tools.js";
import { messageOf, StageError } from "../../errors/stage-error.js";
import { sha256 } from "../../files/sha256.js";
import { ModelError } from "../../models/model-error.js";
import { UNKNOWN_USAGE } from "../../models/usage.js";
import type { JsonObject } from "../../world/json.js";
import type { Agent } from "./agent.js";
import { anchorFiles, programEnvironment } from "./command-line.js";
import { type ProgramEnd, runProgram } from "./command-process.js";

/** Serves an episode to an MCP client at `url`, until `close`. */
export type OpenDoor = (
  episode: Episode,
  call: (name: string, args: JsonObject) => Promise<ToolReply>,
) => Promise<{ readonly url: string; close(): void }>;

export interface Program {
  /** Its name in a run. */
  readonly label: string;
  /** A shell command. */
  readonly command: string;
  readonly seconds: number;
  /** Names of our variables that it gets too. */
  readonly variables: readonly string[];
}

/** How long a program may take to wind up after its episode has ended. */
const GRACE_MS = 5000;
/** The shell's statuses for a command that it can't run, or can't find. */
const UNSTARTED: readonly unknown[] = [126, 127];
/** EX_TEMPFAIL of sysexits.h, by which a program says that its own provider is down. */
const OUTAGE = 75;
const MOST_WARNINGS = 3;

const cannotStart = (why: string): ModelError =>
  new ModelError("fatal", "no_program", `The agent's command can't start: ${why}`);

/** Why an episode that its program left open has ended. Throws when that is not the agent's doing. */
function finishReason({ status, lastWords }: ProgramEnd, acted: boolean): string {
  if (UNSTARTED.includes(status) && !acted) throw cannotStart(lastWords || `status ${status}`);
  if (status === OUTAGE) throw new StageError("provider", `The agent's program reports an outage. ${lastWords}`.trim());
  if (status === undefined) return "agent_timeout";
  return status === 0 ? "agent_exit" : "agent_crash";
}

/** No variable can hold a NUL. */
const variable = (text = ""): string => text.replaceAll("\0", "");

/** A user's own program, run once for each trial. It acts through an agent URL, and is told nothing else of the run. */
export function commandAgent(program: Program, openDoor: OpenDoor, warn: (message: string) => void): Agent {
  const { label, seconds } = program;
  const command = anchorFiles(program.command, process.cwd());
  const inherited = programEnvironment(program.variables);
  let warnings = 0;

  async function attend(episode: Episode, signal: AbortSignal): Promise<ProgramEnd & { acted: boolean }> {
    let stop = (): void => {};
    const until = new Promise<void>((resolve) => {
      stop = resolve;
    });
    const timers = [setTimeout(stop, seconds * 1000)];
    let turn: Promise<unknown> | undefined;
    const act = async (name: string, args: JsonObject): Promise<ToolReply> => {
      const reply = await callAnyTool(episode, name, args);
      if (reply.ending) timers.push(setTimeout(stop, GRACE_MS));
      return reply;
    };
    signal.addEventListener("abort", stop);
    let door: Awaited<ReturnType<OpenDoor>> | undefined;
    try {
      door = await openDoor(episode, (name, args) => {
        const reply = (turn ?? Promise.resolve()).then(() => act(name, args));
        turn = reply.catch(() => {});
        return reply;
      });
      const env = {
        ...inherited,
        AFTERSTATE_MCP_URL: door.url,
        AFTERSTATE_TASK: variable(episode.opening?.request),
        AFTERSTATE_INSTRUCTIONS: variable(toolInstructions(episode)),
      };
      const end = await runProgram(command, env, until).catch((error) => {
        throw new StageError("provider", `The agent's command can't start: ${messageOf(error)}`);
      });
      const lastWords = end.lastWords.replaceAll(door.url, "<url>");
      return { ...end, lastWords, acted: turn !== undefined };
    } finally {
      door?.close();
      // The program's last call may still be running, or being graded.
      await turn;
      for (const timer of timers) clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  }

  return {
    id: label,
    kind: "program",
    // A command line may hold a key. Its hash is enough to tell that a resumed run has another one.
    settings: { command_sha256: sha256(program.command), seconds },
    inProcessOnly: true,
    async play({ local, finish }, log, signal) {
      if (!local) throw new Error("An agent program needs its episode in this process.");
      const { episode } = local;
      log.briefing = { prompts: [toolInstructions(episode)], tools: withTalkTools(episode.opening?.tools ?? []) };
      log.spend(UNKNOWN_USAGE);
      const started = performance.now();
      const end = await attend(episode, signal);
      log.agentMs = performance.now() - started;
      if (episode.status !== "active") return;
      const reason = finishReason(end, end.acted);
      if ((reason !== "agent_exit" || !end.acted) && warnings++ < MOST_WARNINGS) {
        const how = end.status === undefined ? `ran past ${seconds} s` : `exited (${end.status})`;
        warn(
          `${label} ${how} in ${episode.taskUid}${end.acted ? "" : ", and called no tool"}. ${end.lastWords}`.trim(),
        );
      }
      await finish(reason);
    },
  };
}
