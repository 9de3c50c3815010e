import { useRef } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { LevelEntry, TaskEntry } from "../../../protocol/replies.js";
import { mayPass } from "../shared/fetch-json.js";
import { ActionButton, Problem, Select } from "../shared/layout.js";
import { useLoad } from "../shared/use-load.js";
import { ask, baseOf } from "./server.js";
import { isRunning, type Play } from "./use-episode.js";
import { useStored } from "./use-stored.js";

export interface ScenarioEntry {
  readonly name: string;
  readonly description: string;
}

const BY_SEED = "seed";

/** What was picked, as the selects hold it. An empty family stands for all of them. */
interface Wanted {
  readonly level: string;
  readonly family: string;
  readonly split: string;
}

/** The tasks that were asked for. Where this scenario lacks the level, family or split, its first or all stand in. */
async function listTasks(scenario: string, wanted: Wanted) {
  const env = `${baseOf(scenario)}/${encodeURIComponent(scenario)}`;
  const entries = await ask<LevelEntry[]>(`${env}/levels`);
  const { level, splits, families } = (entries.find((each) => `${each.level}` === wanted.level) ??
    entries[0]) as LevelEntry;
  const keys = {
    level,
    family: families.find((each) => each === wanted.family),
    split: splits.find((each) => each === wanted.split) ?? splits[0] ?? wanted.split,
  };
  const choices = { levels: entries.map((each) => `${each.level}`), families, splits };
  try {
    const { tasks } = await ask<{ tasks: TaskEntry[] }>(`${env}/tasks`, keys);
    return { ...choices, keys, uids: tasks.map(({ id }) => id), refusal: undefined };
  } catch (error) {
    if (mayPass(error)) throw error;
    // A family may have no task in a split. The selects stay, so that another can be picked.
    return { ...choices, keys, uids: [], refusal: messageOf(error) };
  }
}

export function TaskPicker({ scenarios, play }: { scenarios: readonly ScenarioEntry[]; play: Play }) {
  const [wantedScenario, setScenario] = useStored("scenario", "");
  const [wanted, setWanted] = useStored<Wanted>("scope", { level: "0", family: "", split: "test" });
  const [wantedTask, setTask] = useStored("task", "");
  const [seed, setSeed] = useStored("seed", "0");
  const chosen = scenarios.find(({ name }) => name === wantedScenario) ?? scenarios[0];
  const scenario = chosen?.name ?? "";
  const listed = useLoad(JSON.stringify([scenario, wanted]), () => listTasks(scenario, wanted));
  // The last choices stay while the next are on their way, so that the select in use keeps the focus.
  const last = useRef(listed?.value);
  last.current = listed?.value ?? last.current;
  const { levels = [], families = [], splits = [], uids = [] } = last.current ?? {};
  const keys = listed?.value?.keys;
  const picked = keys ? { level: `${keys.level}`, family: keys.family ?? "", split: keys.split } : wanted;
  const problem = listed?.error ?? listed?.value?.refusal;
  const choice = (label: string, key: keyof Wanted, options: readonly (string | readonly [string, string])[]) => (
    <Select
      label={label}
      value={picked[key]}
      options={options}
      onChange={(value) => setWanted({ ...picked, [key]: value })}
    />
  );
  const task = [BY_SEED, ...uids].includes(wantedTask) ? wantedTask : (uids[0] ?? BY_SEED);
  const start = (event: Event): void => {
    event.preventDefault();
    const { episode } = play;
    const hasWork = isRunning(episode) && episode.state.step_count > 0;
    if (hasWork && !confirm(`Leave ${episode.opening.task_uid} unfinished? What you did in it will be lost.`)) return;
    play.start(scenario, task === BY_SEED ? { ...keys, seed: Number(seed) } : { test_uid: task });
  };
  return (
    <>
      <p class="note">{chosen?.description}</p>
      <form class="controls" onSubmit={start}>
        <Select label="Scenario" value={scenario} options={scenarios.map(({ name }) => name)} onChange={setScenario} />
        {levels.length > 1 && choice("Level", "level", levels)}
        {families.length > 1 && choice("Family", "family", [["", "All"], ...families])}
        {choice("Split", "split", splits)}
        <Select label="Task" value={task} options={[[BY_SEED, "By seed"], ...uids]} onChange={setTask} />
        {task === BY_SEED && last.current && (
          <label class="field">
            <span>Seed</span>
            <input
              type="number"
              min="0"
              required
              value={seed}
              onInput={(event) => setSeed(event.currentTarget.value)}
            />
          </label>
        )}
        <ActionButton primary={!isRunning(play.episode)} disabled={!keys || problem !== undefined} busy={play.busy}>
          Start
        </ActionButton>
      </form>
      {problem && <Problem>{problem}</Problem>}
    </>
  );
}
