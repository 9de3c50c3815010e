// Notices changes to scenarios' files. It polls, which also works where editors replace a file, and on shared folders.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../errors/index.js";
import { type FolderScenario, scenarioFileOf, scenarioFiles } from "../../scenario/index.js";

const POLL_MS = 200;

/** What a person edits. A change to any other file during a check is taken for the server's own doing. */
const SOURCE = /\.(ya?ml|[ct]sv|[cm]?[jt]sx?|py|sql|md)$|[/\\](scenario|tasks[/\\].*)\.jsonl?$/i;

type Stamps = ReadonlyMap<string, string>;

function stampOf(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });
  return `${found?.mtimeMs} ${found?.size} ${found?.ino}`;
}

function differences(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}

/** What a scenario rests on that need not be in its folder: its files of rows, and the source files in its commands. */
export function filesBeyond({ parts: { config, folder, dataFiles } }: FolderScenario): string[] {
  const named = Object.values(config.servers).flatMap(({ command = [], cwd = "." }) =>
    command.map((word) => resolve(folder, cwd, String(word))),
  );
  return [...dataFiles, ...named.filter((file) => SOURCE.test(file) && existsSync(file))];
}

export class FileWatch {
  private readonly folders: readonly string[];
  private readonly others = new Set<string>();
  private seen = new Map<string, string>();

  constructor(scenarios: readonly string[]) {
    this.folders = scenarios.map((name) => dirname(scenarioFileOf(name)));
    this.seen = this.stamps();
  }

  /** Also watches these files, wherever they are. */
  include(files: readonly string[]): void {
    for (const file of files) {
      this.others.add(file);
      if (!this.seen.has(file)) this.seen.set(file, stampOf(file));
    }
  }

  /** Waits until files have changed since the last time, and have come to rest. Gives their absolute paths. */
  async nextChange(): Promise<string[]> {
    let now = this.stamps();
    const changed = new Set(differences(this.seen, now).filter((file) => SOURCE.test(file) || this.others.has(file)));
    for (let moving = true; moving || changed.size === 0; ) {
      await sleep(POLL_MS);
      const next = this.stamps(now);
      const moved = differences(now, next);
      for (const file of moved) changed.add(file);
      [now, moving] = [next, moved.length > 0];
    }
    this.seen = now;
    return [...changed];
  }

  private stamps(last = this.seen): Map<string, string> {
    try {
      const files = this.folders.flatMap((folder) => scenarioFiles(folder).map(([, file]) => resolve(file)));
      return new Map([...files, ...this.others].map((file) => [file, stampOf(file)]));
    } catch (error) {
      // A folder was moved while it was being listed.
      if (error instanceof InputError) return last;
      throw error;
    }
  }
}
