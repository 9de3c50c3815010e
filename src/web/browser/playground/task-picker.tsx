import { useState } from "preact/hooks";
import type { TaskEntry } from "../../../protocol/replies.js";
import { Problem, Select } from "../parts/layout.js";
import { useLoad } from "../parts/use-load.js";
import { ask, baseOf } from "./server.js";
import type { Play } from "./use-episode.js";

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
  const [scenario, setScenario] = useState(scenarios[0]?.name ?? "");
  const [wantedSplit, setSplit] = useState("test");
  const [wantedTask, setTask] = useState("");
  const [seed, setSeed] = useState("0");
  const listed = useLoad(`${scenario} ${wantedSplit}`, () => listTasks(scenario, wantedSplit));
  const { splits = [], split = "", uids = [] } = listed?.value ?? {};
  const task = [BY_SEED, ...uids].includes(wantedTask) ? wantedTask : (uids[0] ?? BY_SEED);
  const start = (event: Event): void => {
    event.preventDefault();
    void play.start(scenario, task === BY_SEED ? { split, seed: Number(seed) } : { test_uid: task });
  };
  return (
    <>
      <p class="note">{scenarios.find(({ name }) => name === scenario)?.description}</p>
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
        <button
          type="submit"
          class={play.episode && !play.episode.ending ? undefined : "primary"}
          disabled={!listed?.value}
        >
          Start
        </button>
      </form>
      {listed?.error && <Problem>{listed.error}</Problem>}
    </>
  );
}
