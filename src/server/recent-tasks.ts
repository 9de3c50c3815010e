import { type ChosenTask, type Scenario, selectTask, type TaskChoice } from "../scenario/index.js";

/** Enough for the groups that begin at one time. A task of level 5 takes some 100 KB. */
const MAX_TASKS = 32;

/**
 * The tasks of the latest resets. A trainer plays each task several times at once, as a group, and making it is a
 * quarter of an episode's work. No episode changes its task, so the group can share one.
 */
export class RecentTasks {
  /** A ring. A `Map` that entries keep leaving would hold them until a full garbage collection. */
  private readonly tasks: { readonly key: string; readonly chosen: ChosenTask }[] = [];
  private added = 0;

  /** As `selectTask`, for the scenarios that are served at `path`. */
  select(path: string, scenarios: readonly Scenario[], choice: TaskChoice): ChosenTask {
    const key = JSON.stringify([path, choice.uid ?? choice]);
    const known = this.tasks.find((each) => each.key === key);
    if (known) return known.chosen;
    const chosen = selectTask(scenarios, choice);
    this.tasks[this.added++ % MAX_TASKS] = { key, chosen };
    return chosen;
  }
}
