import { type ChosenTask, selectTask, type TaskChoice } from "../scenario/select-task.js";
import type { Base } from "./session.js";

/** Enough for the groups that begin at one time. A task of level 5 takes some 100 KB. */
const MAX_TASKS = 32;

/**
 * The tasks of the latest resets. A trainer plays each task several times at once, as a group, and making it is a
 * quarter of an episode's work. No episode changes its task, so the group can share one.
 */
export class RecentTasks {
  private readonly byChoice = new Map<string, ChosenTask>();

  /** As `selectTask`. */
  select({ path, scenarios }: Base, choice: TaskChoice): ChosenTask {
    const key = `${path}\0${JSON.stringify(choice.uid ?? choice)}`;
    const known = this.byChoice.get(key);
    if (known) return known;
    const chosen = selectTask(scenarios, choice);
    if (this.byChoice.size === MAX_TASKS) this.byChoice.delete(this.byChoice.keys().next().value as string);
    this.byChoice.set(key, chosen);
    return chosen;
  }
}
