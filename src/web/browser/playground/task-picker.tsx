import type { TaskEntry } from "../../../protocol/replies.js";
import { ActionButton, Problem, Select } from "../parts/layout.js";
import { useLoad } from "../parts/use-load.js";
import { ask, baseOf } from "./server.js";
import { isRunning, type Play } from "./use-episode.js";
import { useStored } from "./use-stored.js";

export interface ScenarioEntry {
  readonly name: string;
  readonly description: string;
}

const BY_SEED = "seed";

async function listTasks(scenario: string, wanted: string) {
  const env = `${baseOf(scenario)}/${encodeURIComponent(scenario)}`;
  const splits = (await ask<{ name: string }[]>(`${env}/splits`)).map(({ name }) => name);
  const split = splits.includes(wanted) ? wanted : (splits[0] ?? wanted);
  const { tasks } = await ask<{ tasks: TaskEntry[] }>(`${env}/tasks`, { split });
  return { splits, split, uids: tasks.map(({ id }) => id) };
}

export function TaskPicker({ scenarios, play }: { scenarios: readonly ScenarioEntry[]; play: Play }) {
  const [wantedScenario, setScenario] = useStored("scenario", "");
  const [wantedSplit, setSplit] = useStored("split", "test");
  const [wantedTask, setTask] = useStored("task", "");
  const [seed, setSeed] = useStored("seed", "0");
  const chosen = scenarios.find(({ name }) => name === wantedScenario) ?? scenarios[0];
  const scenario = chosen?.name ?? "";
  const listed = useLoad(`${scenario} ${wantedSplit}`, () => listTasks(scenario, wantedSplit));
  const { splits = [], split = "", uids = [] } = listed?.value ?? {};
  const task = [BY_SEED, ...uids].includes(wantedTask) ? wantedTask : (uids[0] ?? BY_SEED);
  const start = (event: Event): void => {
    event.preventDefault();
    const { episode } = play;
    const hasWork = isRunning(episode) && episode.state.step_count > 0;
    if (hasWork && !confirm(`Leave ${episode.opening.task_uid} unfinished? What you did in it will be lost.`)) return;
    play.start(scenario, task === BY_SEED ? { split, seed: Number(seed) } : { test_uid: task });
  };
  return (
    <>
      <p class="note">{chosen?.description}</p>
      <form class="controls" onSubmit={start}>
        <Select label="Scenario" value={scenario} options={scenarios.map(({ name }) => name)} onChange={setScenario} />
        <Select label="Split" value={split} options={splits} onChange={setSplit} />
        <Select label="Task" value={task} options={[[BY_SEED, "By seed"], ...uids]} onChange={setTask} />
        {task === BY_SEED && listed?.value && (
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
        <ActionButton primary={!isRunning(play.episode)} disabled={!listed?.value} busy={play.busy}>
          Start
        </ActionButton>
      </form>
      {listed?.error && <Problem>{listed.error}</Problem>}
    </>
  );
}
