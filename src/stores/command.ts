import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fillValues, secretsOf, tablesOf } from "../backends/index.js";
import { makeTempFolder, removeOrphanedFolders, sha256, tryParseJson } from "../files/index.js";
import { keepTailOnOneLine, ProcessTree, startChild } from "../process/index.js";
import {
  diffTables,
  isJsonObject,
  type JsonObject,
  stringifyJson,
  type TableSpecs,
  type Tables,
  WHOLE_ROW,
} from "../world/index.js";
import type { ConfigOf } from "./config.js";
import type { CopyContext, Store, StoreContext, StoreCopy } from "./store.js";

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const STDERR_TAIL_BYTES = 2048;
/**
 * How long to wait for a command's output to end after it has exited, in case one of its children holds the pipe open.
 */
const SETTLE_MS = 1000;
const ORPHAN_CLOSE_TIMEOUT_MS = 60_000;

/** A command with its placeholders filled. */
interface Command {
  readonly step: string;
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
}

/** Runs a command and returns its stdout. Any process that the command started is ended with it. */
async function runCommand({ step, command, env, cwd }: Command, input: string, timeoutMs: number): Promise<string> {
  const child = startChild({ command, cwd, env });
  const tree = new ProcessTree(child);
  const stderrTail = keepTailOnOneLine([child.stderr], STDERR_TAIL_BYTES);
  const chunks: Buffer[] = [];
  const timers: NodeJS.Timeout[] = [];
  const failure = await new Promise<string | undefined>((settle) => {
    let bytes = 0;
    const exited = (): void =>
      settle(child.exitCode === 0 ? undefined : `exited (${child.signalCode ?? child.exitCode})`);
    timers.push(setTimeout(settle, timeoutMs, `did not finish within ${timeoutMs} ms`));
    child.on("error", (error) => settle(`could not be started in ${cwd}: ${error.message}`));
    child.once("close", exited).once("exit", () => timers.push(setTimeout(exited, SETTLE_MS)));
    child.stdout.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) settle(`printed more than ${MAX_OUTPUT_BYTES} bytes`);
      else chunks.push(chunk);
    });
    // A command need not read its input.
    child.stdin.on("error", () => {}).end(input);
  });
  await tree.stop();
  for (const timer of timers) clearTimeout(timer);
  if (failure) throw new Error(`its ${step} command ${failure}.${stderrTail() && ` It wrote: ${stderrTail()}`}`);
  return Buffer.concat(chunks).toString();
}

function parseObject(output: string): JsonObject | undefined {
  const value = tryParseJson(output.trim());
  return isJsonObject(value) ? value : undefined;
}

/** Opens a store whose state is made, read and removed by the author's `load`, `snapshot` and `close` commands. */
export async function openCommand(config: ConfigOf<"command">, { name, folder }: StoreContext): Promise<Store> {
  const cwd = resolve(folder);
  // An orphaned folder's `close` command must run before the folder is removed. So a store with one uses its own kind
  // of folder, which no other store cleans up.
  const kind = config.close ? `command${sha256(`${cwd}\0${name}`).slice(0, 8)}` : "store";
  const closeCommandFile = (parent: string): string => join(parent, "close.json");
  if (config.close) {
    await removeOrphanedFolders([kind], async (orphan) => {
      await runCommand(JSON.parse(await readFile(closeCommandFile(orphan), "utf8")), "", ORPHAN_CLOSE_TIMEOUT_MS);
    });
  }
  let specs: TableSpecs = {};

  async function open(context: CopyContext): Promise<StoreCopy> {
    const parent = await makeTempFolder(kind);
    const path = join(parent.path, name);
    await mkdir(path);
    const placeholders: Record<string, string> = { path };
    const secrets: string[] = [];
    let before: Tables = {};
    let closeCommand: Command | undefined;

    const fillCommand = (step: string, words: readonly unknown[]): Command => ({
      step,
      cwd,
      command: words.map((word) => context.fill(String(word))),
      env: fillValues(config.env, context.fill),
    });
    /** Saves the command in the copy's folder, so that a later process can run it if this one is killed. */
    async function saveCloseCommand(): Promise<void> {
      if (!config.close) return;
      closeCommand = fillCommand("close", config.close);
      await writeFile(closeCommandFile(parent.path), JSON.stringify(closeCommand), { mode: 0o600 });
    }
    async function snapshot(): Promise<Tables> {
      const output = await runCommand(fillCommand("snapshot", config.snapshot), "", context.timeoutMs);
      const value = parseObject(output);
      if (value) return tablesOf(value);
      throw new Error(
        `its snapshot command must print {table: [rows]}, and printed ${JSON.stringify(output.slice(0, 200))}.`,
      );
    }

    return {
      placeholders,
      secrets,
      async load(rows) {
        // Save the command first, so that a load which fails halfway is still closed. That is impossible if `close`
        // needs a value that `load` prints.
        await saveCloseCommand().catch(() => {});
        const printed =
          config.load &&
          (await runCommand(fillCommand("load", config.load), stringifyJson(rows.all()), context.timeoutMs));
        for (const [key, value] of Object.entries(
          parseObject(printed?.trim().split("\n").at(-1) ?? "") ?? parseObject(printed ?? "") ?? {},
        )) {
          placeholders[key] = typeof value === "string" ? value : stringifyJson(value);
          secrets.push(...secretsOf(key, placeholders[key]));
        }
        await saveCloseCommand();
      },
      async begin() {
        before = await snapshot();
        const missing = config.owns?.find((table) => !Object.hasOwn(before, table));
        if (missing) throw new Error(`it owns "${missing}", but its snapshot has no such table.`);
      },
      effects: async () => diffTables(before, await snapshot(), specs),
      async close() {
        const pending = closeCommand;
        closeCommand = undefined;
        if (pending)
          await runCommand(pending, "", context.timeoutMs).catch(() => context.warn("its close command failed."));
        await parent.remove();
      },
    };
  }

  return {
    tables: config.owns && Object.fromEntries(config.owns.map((table) => [table, WHOLE_ROW])),
    async seed(_, finalSpecs) {
      specs = finalSpecs;
    },
    open,
    close: async () => {},
  };
}
