// What a server gives out, and records, of an episode that has conduct rules.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ConversationClient, ToolClient } from "../../src/index.js";
import { agentPromptOf, openRecorder } from "../../src/runs/index.js";
import { linesOf, manifestOf } from "../eval/desk.js";
import { BOOK, ferry, NOTICE, OFFER, REPLY, VERIFY } from "../grading/conduct/ferry.js";
import { scratchFolder } from "../scratch.js";
import { serve } from "./harness.js";

const test_uid = "ferry:crossing";
const NO_FINDINGS = { missing: 0, wrong: 0, extra: 0 };

test.each([
  ["a pass", [VERIFY, OFFER, BOOK, NOTICE], { state: 1, conduct: 1, progress: 1, ...NO_FINDINGS }],
  ["a breach", [OFFER, BOOK, NOTICE], { state: 1, conduct: 0, progress: 0, ...NO_FINDINGS }],
  ["half the work", [VERIFY, OFFER, BOOK], { state: 0, conduct: 1, progress: 0.5, ...NO_FINDINGS, missing: 1 }],
])(
  "the components of %s come last, as numbers alone, in both dialects and only on request",
  async (_, moves, components) => {
    const { url } = await serve({ scenarios: [ferry] });
    const [talking, calling] = [new ConversationClient(url), new ToolClient(`${url}/scenarios/ferry/tools`)];
    onTestFinished(async () => void (await Promise.all([talking.close(), calling.close()])));
    for (const asked of [true, undefined]) {
      const earlier: unknown[] = [
        await talking.reset({ test_uid, components: asked }),
        await calling.reset({ test_uid, components: asked }),
      ];
      for (const move of moves) {
        if (typeof move === "string")
          earlier.push(await talking.say(move), await calling.callTool("send_message", { text: move }));
        else
          earlier.push(
            await talking.callTool(move.name, move.arguments),
            await calling.callTool(move.name, move.arguments),
          );
      }
      expect(JSON.stringify(earlier)).not.toContain("components");
      for (const last of [
        await talking.say(`${REPLY} <DONE>`),
        await calling.callTool("finish_task", { text: REPLY }),
      ]) {
        expect(last.observation.metadata.components).toEqual(asked && components);
        expect(last.reward).toBe(Number(components.progress === 1));
      }
    }
  },
);

test("a recording stores the prompt that the agent was given", async () => {
  const dir = join(scratchFolder(), "run");
  const recorder = await openRecorder(dir, [ferry], {});
  onTestFinished(() => recorder.close());
  const { http, rpc } = await serve({ scenarios: [ferry], recorder });
  const TOOLS = "/scenarios/ferry/tools";
  const reset = async (base: string) => (await http(`${base}/reset`, { test_uid })).json;
  const finish = (base: string, session: string) => http(`${base}/step`, { action: { type: "_finish" } }, { session });
  const given: string[] = [];

  // In the conversation dialect, also when the calls then come over JSON-RPC.
  const talking = await reset("");
  await rpc("", "tools/call", { session_id: talking.session_id, ...VERIFY });
  await finish("", talking.session_id);
  given.push(talking.observation.system_instructions);

  // In the tool dialect, and in a fork of it.
  const calling = await reset(TOOLS);
  const fork = (await http(`${TOOLS}/fork`, {}, { session: calling.session_id })).json;
  for (const { session_id } of [calling, fork]) await finish(TOOLS, session_id);
  given.push(calling.observation.instructions, calling.observation.instructions);

  // Through an agent URL of a session in the conversation dialect.
  const { session_id: session } = await reset("");
  const { url } = (await http("/agent", {}, { session })).json;
  const greeting = await http(new URL(url).pathname, { jsonrpc: "2.0", id: 1, method: "initialize", params: {} });
  await finish("", session);
  given.push(greeting.json.result.instructions.split("\n\nThe user writes:")[0]);

  const stored = linesOf(dir).map((line) => agentPromptOf(manifestOf(dir), line));
  expect(stored.map(({ prompts }) => prompts)).toEqual(given.map((prompt) => [prompt]));
  expect(given.map((prompt) => /<DONE>|finish_task/.exec(prompt)?.[0])).toEqual([
    "<DONE>",
    "finish_task",
    "finish_task",
    "finish_task",
  ]);
  expect(stored.map(({ tools }) => tools.some(({ name }) => name === "finish_task"))).toEqual([
    false,
    true,
    true,
    true,
  ]);
});
