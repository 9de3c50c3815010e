import type { LevelEntry, TaskEntry } from "../protocol/index.js";
import type { CatalogSplit, TaskScope } from "../scenario/index.js";
import type { JsonObject } from "../world/index.js";
import { type ClientOptions, ServerAddress } from "./address.js";

/** A client for the routes of a base URL that need no session. Failures are `ClientError`s. */
export class ServerClient {
  private readonly address: ServerAddress;
  private name: string | undefined;

  constructor(url: string, options: ClientOptions = {}) {
    this.address = new ServerAddress(url, options);
  }

  /** Whether the server can take episodes, with the state of each thing that it depends on. */
  ready(): Promise<JsonObject & { readonly ready: boolean }> {
    return this.address.request(`${this.address.base}/ready`, undefined, { accepted: [200, 503] });
  }

  async splits(): Promise<CatalogSplit[]> {
    return (await this.taskRoute<{ name: CatalogSplit }[]>("splits")).map(({ name }) => name);
  }

  /** Each level, with its splits and families. */
  levels(): Promise<LevelEntry[]> {
    return this.taskRoute("levels");
  }

  async numTasks(split: CatalogSplit, scope?: TaskScope): Promise<number> {
    return (await this.taskRoute<{ num_tasks: number }>("num_tasks", { split, ...scope })).num_tasks;
  }

  async task(split: CatalogSplit, index: number, scope?: TaskScope): Promise<TaskEntry> {
    return (await this.taskRoute<{ task: TaskEntry }>("task", { split, index, ...scope })).task;
  }

  /** A split's tasks, or a slice of them. Without a slice, an endless split gives its first 1,000. */
  async tasks(
    split: CatalogSplit,
    choice?: TaskScope & { readonly start?: number; readonly stop?: number },
  ): Promise<TaskEntry[]> {
    const { start, stop, level, family } = choice ?? {};
    // `/tasks` answers when there is no choice, or only a level or family. `{}` counts as a slice without bounds.
    const isSlice = choice && ((start ?? stop) !== undefined || (level ?? family) === undefined);
    return (await this.taskRoute<{ tasks: TaskEntry[] }>(isSlice ? "task_range" : "tasks", { split, ...choice })).tasks;
  }

  /** A finished episode with its findings, as a line of `trials.jsonl`. Needs the admin token. */
  episode(episodeId: string): Promise<JsonObject> {
    return this.address.request(`${this.address.root}/admin/episodes/${encodeURIComponent(episodeId)}`);
  }

  private async taskRoute<Reply>(route: string, body?: object): Promise<Reply> {
    const { base } = this.address;
    this.name ??= (await this.address.request<string[]>(`${base}/list_environments`))[0];
    return this.address.request(`${base}/${this.name}/${route}`, body);
  }
}
