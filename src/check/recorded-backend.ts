// Records an external server's answers and plays them back. Starting a server takes seconds, and most proofs send it
// exactly the calls that the solution has already sent.
import type { Backend, ToolOutput } from "../backends/index.js";
import { MAX_FAULTS_IN_A_ROW } from "../episode/index.js";
import type { FolderScenario } from "../scenario/index.js";
import { canonicalJson, type Effect } from "../world/index.js";
import { attempt, type Player } from "./attempt.js";

type OpenBackend = FolderScenario["openBackend"];

/** A view of the scenario that opens its backends with this function. */
function withBackends(scenario: FolderScenario, openBackend: OpenBackend): FolderScenario {
  return Object.assign(Object.create(scenario), { openBackend });
}

/** What a backend answered in one whole episode. */
interface Recording {
  readonly backend: Backend;
  readonly calls: readonly { readonly call: string; readonly output: ToolOutput }[];
  readonly effects: readonly Effect[];
}

const isRead = ({ tools }: Backend, name: string): boolean => tools.some((tool) => tool.name === name && tool.readOnly);

/**
 * A view of the scenario that repeats each read-only call as often as injected timeouts could make an agent repeat it.
 * `RecordingPlayer` assumes that a repeated read is harmless, and the replay uses this view to test that assumption.
 */
export function withRepeatedReads(scenario: FolderScenario): FolderScenario {
  return withBackends(scenario, async (...openArgs) => {
    const backend = await scenario.openBackend(...openArgs);
    const call: Backend["call"] = async (name, args) => {
      let output = await backend.call(name, args);
      for (let again = 0; again < MAX_FAULTS_IN_A_ROW && !output.error && isRead(backend, name); again++) {
        const next = await backend.call(name, args);
        output = { ...next, effects: next.effects && [...(output.effects ?? []), ...next.effects] };
      }
      return output;
    };
    return { ...backend, call };
  });
}

/**
 * Plays one task's episodes, and records the first. A later episode that makes the same calls in the same order is
 * answered from the recording, without a server. Any other episode is played against a real server.
 *
 * This assumes that the server is deterministic, even when a read is repeated. replay.ts proves that separately.
 */
export class RecordingPlayer {
  private recording: Recording | undefined;

  constructor(private readonly scenario: FolderScenario) {}

  readonly play: Player = async (...attemptArgs) => {
    const { scenario, recording } = this;
    if (!scenario.external) return attempt(scenario, ...attemptArgs);
    if (!recording) return attempt(withBackends(scenario, this.openAndRecord), ...attemptArgs);
    let diverged = false;
    const diverge = (): never => {
      diverged = true;
      throw new Error("The episode has left the recording.");
    };
    const fromRecording = await attempt(
      withBackends(scenario, () => playBack(recording, diverge)),
      ...attemptArgs,
    );
    return diverged ? attempt(scenario, ...attemptArgs) : fromRecording;
  };

  private readonly openAndRecord: OpenBackend = async (...openArgs) => {
    const backend = await this.scenario.openBackend(...openArgs);
    const calls: Recording["calls"][number][] = [];
    return {
      ...backend,
      call: async (name, args) => {
        const output = await backend.call(name, args);
        calls.push({ call: canonicalJson([name, args]), output });
        return output;
      },
      effects: async (...options) => {
        const effects = await backend.effects(...options);
        this.recording = { backend, calls, effects };
        return effects;
      },
      close: () => backend.close(),
    };
  };
}

/**
 * A backend that answers from the recording, and calls `diverge` on anything else. If the call that it has just
 * answered is a read, that call may be repeated.
 */
function playBack({ backend, calls, effects }: Recording, diverge: () => never): Backend {
  let next = 0;
  return {
    ...backend,
    call(name, args) {
      const call = canonicalJson([name, args]);
      if (calls[next]?.call === call) next++;
      else if (calls[next - 1]?.call !== call || !isRead(backend, name)) diverge();
      return calls[next - 1]?.output ?? diverge();
    },
    effects: () => (next === calls.length ? effects : diverge()),
    close: () => {},
  };
}

/** Plays the idle agent. Tasks with the same starting state share one recording, and so one start of the server. */
export class IdlePlayer {
  private readonly players = new WeakMap<object, Promise<RecordingPlayer>>();

  constructor(private readonly scenario: FolderScenario) {}

  readonly play: Player = async (task, ...rest) => {
    const known = this.players.get(task.state);
    if (known) return (await known).play(task, ...rest);
    const player = new RecordingPlayer(this.scenario);
    const playing = player.play(task, ...rest);
    this.players.set(
      task.state,
      playing.then(
        () => player,
        () => player,
      ),
    );
    return playing;
  };
}
