// `record`: serves one ungraded episode, and saves what a person or an agent does in it as a task.
import { createInterface } from "node:readline/promises";
import {
  conversationOf,
  type Draft,
  type DraftOptions,
  draftTask,
  draftWithoutReplay,
  entriesFromEvents,
  recordingTask,
  taskRows,
} from "../../authoring/index.js";
import type { Episode } from "../../episode/index.js";
import { InputError, StageError } from "../../errors/index.js";
import type { Event } from "../../events/index.js";
import {
  type Catalog,
  type FolderScenario,
  type FolderTask,
  findTask,
  type Scenario,
  type Split,
} from "../../scenario/index.js";
import { buildServer, listen, type Server } from "../../server/index.js";
import { warn } from "../output.js";
import { waitForStopSignal } from "../signals.js";
import { assertCanWriteTask, checkNewTasks, outPath, withScenario, writeTask } from "./new-tasks.js";

interface RecordFlags {
  readonly out: string;
  readonly request?: string;
  readonly task?: string;
  readonly split?: Split;
  readonly port: number;
}

/** A person may take a long time, so the session is kept for a week. */
const IDLE_SECONDS = 7 * 86_400;

async function askForRequest(): Promise<string> {
  const missing = new InputError("bad_flag", 'Say what the user asks for, with --request "…", or start from a --task.');
  if (!process.stdin.isTTY) throw missing;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("What does the user ask for? ").catch(() => "");
  terminal.close();
  if (!answer.trim()) throw missing;
  return answer;
}

/** A view of the scenario that has only this task and passes every episode. `beforeOpen` runs before each episode. */
function recordingScenario(scenario: FolderScenario, task: FolderTask, beforeOpen: () => Promise<unknown>): Scenario {
  const catalog: Catalog<FolderTask> = {
    splits: ["test"],
    size: (split) => Number(split === "test"),
    endless: () => false,
    uidAt: () => task.uid,
    get: (uid) => (uid === task.uid ? task : undefined),
  };
  const overrides: Partial<Scenario<FolderTask>> = {
    catalog,
    description: "Recording. What you do becomes the task's solution, so it always passes.",
    open: (...openArgs) => beforeOpen().then(() => scenario.open(...openArgs)),
    grade: () => ({ passed: true, findings: [], rubrics: [], progress: 1, expected: null }),
  };
  return Object.assign(Object.create(scenario), overrides);
}

const callsIn = (episode: Episode | undefined): number =>
  episode?.events.filter(({ kind }) => kind === "call").length ?? 0;

/** Opens an episode as a harness would, and gives the URL at which an agent plays it. */
async function openAgentUrl({ context }: Server, address: string): Promise<string> {
  const post = async (path: string, headers = {}): Promise<Record<string, string>> => {
    const reply = await fetch(address + path, { method: "POST", headers });
    const body = (await reply.json()) as Record<string, string>;
    const failure = [...context.sessions].find(({ episode }) => episode?.record)?.episode?.record?.error;
    if (failure || !reply.ok) throw new StageError("backend", failure ?? `${body.detail}`);
    return body;
  };
  const { session_id: session } = await post("/reset");
  return (await post("/agent", { "x-session-id": session })).url as string;
}

/**
 * Serves the task, and returns the event log of the first episode that ends. On Ctrl-C it returns that of the episode
 * with the most calls, or undefined if no tool was called.
 */
async function serveUntilDone(
  scenario: FolderScenario,
  task: FolderTask,
  port: number,
): Promise<readonly Event[] | undefined> {
  let server: Server | undefined;
  const running = (): Episode[] => [...(server?.context.sessions ?? [])].flatMap(({ episode }) => episode ?? []);
  // An exclusive MCP server plays one episode at a time. The agent URL's episode is abandoned if it is unused, or the
  // playground would wait for it for ever.
  const abandonUnused = (): Promise<unknown> =>
    Promise.all(running().map((episode) => scenario.exclusive && callsIn(episode) === 0 && episode.abandon()));
  server = await buildServer({
    scenarios: [recordingScenario(scenario, task, abandonUnused)],
    limits: { idle_seconds: IDLE_SECONDS },
  });
  try {
    const address = await listen(server.app, "127.0.0.1", port);
    const url = await openAgentUrl(server, address);
    const finished = new Promise<Episode>((resolve) => {
      server?.context.sessions.onFinished.push((episode) => {
        const { error } = episode.record ?? {};
        if (error) warn(error);
        if (!error || callsIn(episode) > 0) resolve(episode);
      });
    });
    const busiest = (): Episode | undefined =>
      running()
        .sort((a, b) => callsIn(b) - callsIn(a))
        .find(callsIn);
    const ended = Promise.race([finished, waitForStopSignal().then(busiest)]);
    process.stdout.write(
      `Recording a task of ${scenario.name}. Use one of these:\n` +
        `  Playground  ${address}/web  (press Start, and at the end "Finish and grade")\n` +
        `  Agent URL   ${url}  (MCP; the agent ends with finish_task)\n` +
        "Ctrl-C saves what has been done so far.\n",
    );
    const episode = await ended;
    return episode && [...episode.events];
  } finally {
    await server.app.close();
  }
}

/** Drafts the task. If the replay fails, the recording is still saved, without an expectation. */
async function draftOf(scenario: FolderScenario, events: readonly Event[], options: DraftOptions): Promise<Draft> {
  const conversation = conversationOf(entriesFromEvents(events));
  if (!conversation) throw new InputError("bad_flag", "The request is empty.");
  return draftTask(scenario, conversation, options).catch((error: unknown) => {
    if (!(error instanceof InputError || error instanceof StageError)) throw error;
    return draftWithoutReplay(scenario, conversation, options, error.message);
  });
}

export async function record(name: string, flags: RecordFlags): Promise<void> {
  const file = await withScenario(name, [], async (scenario) => {
    const target = outPath(scenario, flags.out);
    assertCanWriteTask(scenario, target);
    const uid = flags.task?.includes(":") ? flags.task : `${scenario.name}:${flags.task}`;
    const found = flags.task === undefined ? undefined : (findTask([scenario], uid).task as FolderTask);
    // The base task's user, conduct rules and rubrics concern its own request, so a new --request drops them.
    const requestSpecific = { user: undefined, conduct: undefined, expectation: undefined, tags: [] };
    const base = found && flags.request?.trim() ? { ...found, ...requestSpecific } : found;
    // This throws now, before anything is recorded, if a task file can't express the base task's rows.
    if (base) taskRows(scenario, base);
    const request = flags.request?.trim() || base?.request || (await askForRequest());
    const events = await serveUntilDone(scenario, recordingTask(scenario, request, base), flags.port);
    if (!events) return undefined;
    writeTask(target, await draftOf(scenario, events, { base, split: flags.split }));
    return target;
  });
  if (file) return checkNewTasks(name, [file]);
  warn("No tool was called, so nothing was written.");
  process.exitCode = 1;
}
