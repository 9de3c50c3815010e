// Starting an external server takes seconds, and most proofs send it the very calls that the solution has sent.
import type { Backend, ToolOutput } from "../backends/index.js";
import { MAX_FAULTS_IN_A_ROW } from "../episode/index.js";
import type { FolderScenario } from "../scenario/index.js";
import { canonicalJson, type Effect } from "../world/index.js";
import { attempt, type Player } from "./attempt.js";

type OpenBackend = FolderScenario["openBackend"];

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

/** The scenario with each read sent as often as timeouts can have it sent. A tape takes it on trust that this is harmless. */
export function withRepeatedReads(scenario: FolderScenario): FolderScenario {
  return withBackends(scenario, async (...opening) => {
    const backend = await scenario.openBackend(...opening);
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
 * Plays one task's episodes. The first is recorded. A later one that makes the same calls in the same order gets the
 * same answers, with no server, and any other is played for real. That a server repeats itself, also when a read is
 * sent again, is the replay's proof.
 */
export class Tape {
  private recording: Recording | undefined;

  constructor(private readonly scenario: FolderScenario) {}

  readonly play: Player = async (...episode) => {
    const { scenario, recording } = this;
    if (!scenario.external) return attempt(scenario, ...episode);
    if (!recording) return attempt(withBackends(scenario, this.record), ...episode);
    let departed = false;
    const depart = (): never => {
      departed = true;
      throw new Error("The episode has left the recording.");
    };
    const taped = await attempt(
      withBackends(scenario, () => playBack(recording, depart)),
      ...episode,
    );
    return departed ? attempt(scenario, ...episode) : taped;
  };

  private readonly record: OpenBackend = async (...opening) => {
    const backend = await this.scenario.openBackend(...opening);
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

function playBack({ backend, calls, effects }: Recording, depart: () => never): Backend {
  let next = 0;
  return {
    ...backend,
    call(name, args) {
      const call = canonicalJson([name, args]);
      if (calls[next]?.call === call) next++;
      else if (calls[next - 1]?.call !== call || !isRead(backend, name)) depart();
      return calls[next - 1]?.output ?? depart();
    },
    effects: () => (next === calls.length ? effects : depart()),
    close: () => {},
  };
}

/** Plays the agent that does nothing. Tasks that start alike share one real episode. */
export class IdleTapes {
  private readonly tapes = new WeakMap<object, Promise<Tape>>();

  constructor(private readonly scenario: FolderScenario) {}

  readonly play: Player = async (task, ...rest) => {
    const known = this.tapes.get(task.state);
    if (known) return (await known).play(task, ...rest);
    const tape = new Tape(this.scenario);
    const playing = tape.play(task, ...rest);
    this.tapes.set(
      task.state,
      playing.then(
        () => tape,
        () => tape,
      ),
    );
    return playing;
  };
}
