// Watches scenarios' files for `check --watch`. It polls, because that also works on shared folders and with editors
// that save by replacing the file.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../errors/index.js";
import { type FolderScenario, scenarioFileOf, scenarioFiles } from "../../scenario/index.js";

const POLL_MS = 200;

/**
 * Matches the files that a person edits. If any other file changes during a check, a server is assumed to have written
 * it.
 */
const SOURCE = /\.(ya?ml|[ct]sv|[cm]?[jt]sx?|py|sql|md)$|[/\\](scenario|tasks[/\\].*)\.jsonl?$/i;

/** Each file's modification time, size and inode, by its path. */
type Stamps = ReadonlyMap<string, string>;

function stampOf(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });
  return `${found?.mtimeMs} ${found?.size} ${found?.ino}`;
}

function differences(before: Stamps, after: Stamps): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((file) => before.get(file) !== after.get(file));
}

/**
 * The files that a scenario depends on and that may be outside its folder: its data files, and the source files that
 * its servers' commands name.
 */
export function dependenciesOf({ parts: { config, folder, dataFiles } }: FolderScenario): string[] {
  const named = Object.values(config.servers).flatMap(({ command = [], cwd = "." }) =>
    command.map((word) => resolve(folder, cwd, String(word))),
  );
  return [...dataFiles, ...named.filter((file) => SOURCE.test(file) && existsSync(file))];
}

export class FileWatch {
  private readonly folders: readonly string[];
  private readonly extraFiles = new Set<string>();
  private seen = new Map<string, string>();

  constructor(scenarios: readonly string[]) {
    this.folders = scenarios.map((name) => dirname(scenarioFileOf(name)));
    this.seen = this.stamps();
  }

  /** Also watches these files, wherever they are. */
  include(files: readonly string[]): void {
    for (const file of files) {
      this.extraFiles.add(file);
      if (!this.seen.has(file)) this.seen.set(file, stampOf(file));
    }
  }

  /**
   * Waits until files have changed since the previous call and have then stopped changing. Returns their absolute
   * paths.
   */
  async nextChange(): Promise<string[]> {
    let now = this.stamps();
    const changed = new Set(
      differences(this.seen, now).filter((file) => SOURCE.test(file) || this.extraFiles.has(file)),
    );
    for (let stillChanging = true; stillChanging || changed.size === 0; ) {
      await sleep(POLL_MS);
      const next = this.stamps(now);
      const justChanged = differences(now, next);
      for (const file of justChanged) changed.add(file);
      [now, stillChanging] = [next, justChanged.length > 0];
    }
    this.seen = now;
    return [...changed];
  }

  private stamps(last = this.seen): Map<string, string> {
    try {
      const files = this.folders.flatMap((folder) => scenarioFiles(folder).map(([, file]) => resolve(file)));
      return new Map([...files, ...this.extraFiles].map((file) => [file, stampOf(file)]));
    } catch (error) {
      // A folder was moved while it was being listed.
      if (error instanceof InputError) return last;
      throw error;
    }
  }
}
