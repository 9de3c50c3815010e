import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fillValues, secretsOf, tablesOf } from "../backends/index.js";
import { makeOwnFolder, sha256, sweepFolders, tryParseJson } from "../files/index.js";
import { keepOutputTail, ProcessTree, startChild } from "../process/index.js";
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
import type { CopyContext, Store, StoreCopy, StoreSite } from "./store.js";

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
const STDERR_TAIL_BYTES = 2048;
/** How long the output of a command that has exited may take to end, when something that it started holds the pipe. */
const SETTLE_MS = 1000;
const SWEEP_TIMEOUT_MS = 60_000;

/** A command with its placeholders filled. */
interface Run {
  readonly step: string;
  readonly command: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly cwd: string;
}

/** Gives what the command prints. Whatever it has started ends with it. */
async function run({ step, command, env, cwd }: Run, input: string, timeoutMs: number): Promise<string> {
  const child = startChild({ command, cwd, env });
  const tree = new ProcessTree(child);
  const stderrTail = keepOutputTail([child.stderr], STDERR_TAIL_BYTES);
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

function objectIn(output: string): JsonObject | undefined {
  const value = tryParseJson(output.trim());
  return isJsonObject(value) ? value : undefined;
}

/** A state that three programs of the author's make, read and remove. */
export async function openCommand(config: ConfigOf<"command">, { name, folder }: StoreSite): Promise<Store> {
  const cwd = resolve(folder);
  // Only this store knows what else to remove with such a folder, so only this store sweeps them.
  const kind = config.close ? `command${sha256(`${cwd}\0${name}`).slice(0, 8)}` : "store";
  const closingFile = (parent: string): string => join(parent, "close.json");
  if (config.close) {
    await sweepFolders([kind], async (left) => {
      await run(JSON.parse(await readFile(closingFile(left), "utf8")), "", SWEEP_TIMEOUT_MS);
    });
  }
  let specs: TableSpecs = {};

  async function open(context: CopyContext): Promise<StoreCopy> {
    const parent = await makeOwnFolder(kind);
    const path = join(parent.path, name);
    await mkdir(path);
    const placeholders: Record<string, string> = { path };
    const secrets: string[] = [];
    let before: Tables = {};
    let closing: Run | undefined;

    const filled = (step: string, words: readonly unknown[]): Run => ({
      step,
      cwd,
      command: words.map((word) => context.fill(String(word))),
      env: fillValues(config.env, context.fill),
    });
    async function noteClosing(): Promise<void> {
      if (!config.close) return;
      closing = filled("close", config.close);
      await writeFile(closingFile(parent.path), JSON.stringify(closing), { mode: 0o600 });
    }
    async function snapshot(): Promise<Tables> {
      const output = await run(filled("snapshot", config.snapshot), "", context.timeoutMs);
      const value = objectIn(output);
      if (value) return tablesOf(value);
      throw new Error(
        `its snapshot command must print {table: [rows]}, and printed ${JSON.stringify(output.slice(0, 200))}.`,
      );
    }

    return {
      placeholders,
      secrets,
      async load(rows) {
        // A load that fails half way is closed too, unless `close` needs a value that load was to print.
        await noteClosing().catch(() => {});
        const printed =
          config.load && (await run(filled("load", config.load), stringifyJson(rows.all()), context.timeoutMs));
        for (const [key, value] of Object.entries(
          objectIn(printed?.trim().split("\n").at(-1) ?? "") ?? objectIn(printed ?? "") ?? {},
        )) {
          placeholders[key] = typeof value === "string" ? value : stringifyJson(value);
          secrets.push(...secretsOf(key, placeholders[key]));
        }
        await noteClosing();
      },
      async begin() {
        before = await snapshot();
        const missing = config.owns?.find((table) => !Object.hasOwn(before, table));
        if (missing) throw new Error(`it owns "${missing}", but its snapshot has no such table.`);
      },
      effects: async () => diffTables(before, await snapshot(), specs),
      async close() {
        const last = closing;
        closing = undefined;
        if (last) await run(last, "", context.timeoutMs).catch(() => context.warn("its close command failed."));
        await parent.remove();
      },
    };
  }

  return {
    tables: config.owns && Object.fromEntries(config.owns.map((table) => [table, WHOLE_ROW])),
    async seed(_, final) {
      specs = final;
    },
    open,
    close: async () => {},
  };
}
