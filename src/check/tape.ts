// Starting an external server takes seconds, and most proofs send it the very calls that the solution has sent.
import type { Backend, ToolOutput } from "../backends/backend.js";
import type { EpisodeRecord } from "../episode/record.js";
import type { FolderScenario } from "../scenario/folder-scenario.js";
import type { Effect } from "../world/effect.js";
import { canonicalJson } from "../world/json.js";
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

/** Why an episode could not be answered from the recording. */
type Departure = "repeated_read" | "other_calls";

/**
 * Plays one task's episodes. The first is recorded. A later one that makes the same calls in the same order gets the
 * same answers, with no server, and any other is played for real. That a server repeats itself is the replay's proof.
 */
export class Tape {
  private recording: Recording | undefined;
  /** Set when a real episode has passed with reads sent twice, as after a timeout. */
  private readsRepeat: boolean;

  /** With `quick`, tools that say they only read are believed. */
  constructor(
    private readonly scenario: FolderScenario,
    quick = false,
  ) {
    this.readsRepeat = quick;
  }

  readonly play: Player = async (...episode) => {
    const { scenario, recording } = this;
    if (!scenario.external) return attempt(scenario, ...episode);
    if (!recording) return attempt(withBackends(scenario, this.record), ...episode);
    let departure: Departure | undefined;
    const open: OpenBackend = () => this.playBack(recording, (why) => (departure ??= why));
    const taped: EpisodeRecord = await attempt(withBackends(scenario, open), ...episode);
    if (!departure) return taped;
    const real = await attempt(scenario, ...episode);
    this.readsRepeat ||= departure === "repeated_read" && real.verdict === "pass";
    return real;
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

  private playBack({ backend, calls, effects }: Recording, onDeparture: (why: Departure) => void): Backend {
    let next = 0;
    const depart = (why: Departure): never => {
      onDeparture(why);
      throw new Error("The episode has left the recording.");
    };
    return {
      ...backend,
      call: (name, args) => {
        const call = canonicalJson([name, args]);
        const [last, due] = [calls[next - 1], calls[next]];
        if (due?.call === call) {
          next++;
          return due.output;
        }
        if (last?.call !== call || !backend.tools.find((tool) => tool.name === name)?.readOnly) {
          return depart("other_calls");
        }
        return this.readsRepeat ? last.output : depart("repeated_read");
      },
      effects: () => (next === calls.length ? effects : depart("other_calls")),
      close: () => {},
    };
  }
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
