import { basename, join, parse } from "node:path";
import { conversationOf, type Draft, draftTask, entriesFromChat, readTranscripts } from "../../authoring/index.js";
import { concurrencyOf, mapConcurrently, mayShareState } from "../../check/index.js";
import { InputError } from "../../errors/index.js";
import { formatCount } from "../../report/index.js";
import type { Split } from "../../scenario/index.js";
import { warn } from "../output.js";
import { assertCanWriteTask, checkNewTasks, outPath, withScenario, writeTask } from "./new-tasks.js";

interface ImportFlags {
  readonly into: string;
  readonly out?: string;
  readonly split?: Split;
}

/** `import chat`: writes a task for each transcript that can be replayed, and says why any other was left out. */
export async function importChat(file: string, { into, out, split }: ImportFlags): Promise<void> {
  const transcripts = readTranscripts(file);
  const stem = parse(file)
    .name.replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .replace(/^(?=-|(train|validation|test)$)/, "chat-");
  const written: string[] = [];
  await withScenario(into, [], async (scenario) => {
    const folder = outPath(scenario, out);
    const tools = (await scenario.listTools()).map(({ name }) => name);
    const digits = String(transcripts.length).length;
    // If state were shared, one replay's writes would end up in another's expectation, so then they run one at a time.
    const concurrency = mayShareState(scenario) ? 1 : concurrencyOf(scenario);
    const outcomes = mapConcurrently(transcripts.entries(), concurrency, async ([index, transcript]) => {
      const label = transcripts.length > 1 ? `Transcript ${index + 1}` : "The transcript";
      const target = join(
        folder,
        `${stem}${transcripts.length > 1 ? `-${String(index + 1).padStart(digits, "0")}` : ""}.yaml`,
      );
      try {
        assertCanWriteTask(scenario, target);
        const conversation = conversationOf(entriesFromChat(transcript, tools));
        if (!conversation) throw new InputError("bad_file", "It has no message from a user.");
        const description = `${label} of ${basename(file)}.`;
        return [target, await draftTask(scenario, conversation, { split, description })] as [string, Draft];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return new InputError(error.code, `${label} is left out. ${error.message}`, { file, line: transcript.line });
      }
    });
    for await (const outcome of outcomes) {
      if (outcome instanceof InputError) warn(outcome.message);
      else {
        writeTask(...outcome);
        written.push(outcome[0]);
      }
    }
  });
  if (written.length > 0) await checkNewTasks(into, written);
  process.stdout.write(`Imported ${written.length} of ${formatCount(transcripts.length, "transcript")}.\n`);
  if (written.length < transcripts.length) process.exitCode = 1;
}
