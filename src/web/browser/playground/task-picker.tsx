import { useRef } from "preact/hooks";
import { messageOf } from "../../../errors/stage-error.js";
import type { LevelEntry, TaskEntry } from "../../../protocol/replies.js";
import { isTransient } from "../shared/fetch-json.js";
import { ActionButton, Problem, Select } from "../shared/layout.js";
import { useLoad } from "../shared/use-load.js";
import { callServer, scenarioPath } from "./server.js";
import { type EpisodeControls, isRunning } from "./use-episode.js";
import { useStored } from "./use-stored.js";

export interface ScenarioEntry {
  readonly name: string;
  readonly description: string;
}

const BY_SEED = "seed";

/** The values of the level, family and split menus. An empty family means all families. */
interface MenuValues {
  readonly level: string;
  readonly family: string;
  readonly split: string;
}

/**
 * Lists the selected tasks. If the scenario lacks the selected level or split, its first one is used, and if it lacks
 * the family, all are.
 */
async function listTasks(scenario: string, selection: MenuValues) {
  const env = `${scenarioPath(scenario)}/${encodeURIComponent(scenario)}`;
  const entries = await callServer<LevelEntry[]>(`${env}/levels`);
  const { level, splits, families } = (entries.find((each) => `${each.level}` === selection.level) ??
    entries[0]) as LevelEntry;
  const keys = {
    level,
    family: families.find((each) => each === selection.family),
    split: splits.find((each) => each === selection.split) ?? splits[0] ?? selection.split,
  };
  const choices = { levels: entries.map((each) => `${each.level}`), families, splits };
  try {
    const { tasks } = await callServer<{ tasks: TaskEntry[] }>(`${env}/tasks`, keys);
    return { ...choices, keys, uids: tasks.map(({ id }) => id), refusal: undefined };
  } catch (error) {
    if (isTransient(error)) throw error;
    // A family may have no task in a split. The menus stay, so that another can be picked.
    return { ...choices, keys, uids: [], refusal: messageOf(error) };
  }
}

export function TaskPicker({
  scenarios,
  controls,
}: {
  scenarios: readonly ScenarioEntry[];
  controls: EpisodeControls;
}) {
  const [selectedScenario, setScenario] = useStored("scenario", "");
  const [selection, setSelection] = useStored<MenuValues>("scope", { level: "0", family: "", split: "test" });
  const [selectedTask, setTask] = useStored("task", "");
  const [seed, setSeed] = useStored("seed", "0");
  const chosen = scenarios.find(({ name }) => name === selectedScenario) ?? scenarios[0];
  const scenario = chosen?.name ?? "";
  const listed = useLoad(JSON.stringify([scenario, selection]), () => listTasks(scenario, selection));
  // Keep showing the last choices while the next ones load, so that the menu in use keeps the focus.
  const last = useRef(listed?.value);
  last.current = listed?.value ?? last.current;
  const { levels = [], families = [], splits = [], uids = [] } = last.current ?? {};
  const keys = listed?.value?.keys;
  const picked = keys ? { level: `${keys.level}`, family: keys.family ?? "", split: keys.split } : selection;
  const problem = listed?.error ?? listed?.value?.refusal;
  const choice = (label: string, key: keyof MenuValues, options: readonly (string | readonly [string, string])[]) => (
    <Select
      label={label}
      value={picked[key]}
      options={options}
      onChange={(value) => setSelection({ ...picked, [key]: value })}
    />
  );
  const task = [BY_SEED, ...uids].includes(selectedTask) ? selectedTask : (uids[0] ?? BY_SEED);
  const start = (event: Event): void => {
    event.preventDefault();
    const { episode } = controls;
    const hasWork = isRunning(episode) && episode.state.step_count > 0;
    if (hasWork && !confirm(`Leave ${episode.opening.task_uid} unfinished? What you did in it will be lost.`)) return;
    controls.start(scenario, task === BY_SEED ? { ...keys, seed: Number(seed) } : { test_uid: task });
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
        <ActionButton
          primary={!isRunning(controls.episode)}
          disabled={!keys || problem !== undefined}
          busy={controls.busy}
        >
          Start
        </ActionButton>
      </form>
      {problem && <Problem>{problem}</Problem>}
    </>
  );
}
