import { expect, test } from "vitest";
import { hasUnparsedCall } from "../../src/models/unparsed-call.js";
import { RENT } from "./harness.js";

const unparsed = (message) => hasUnparsedCall({ role: "assistant", text: "", calls: [], ...message }, [RENT]);
const named = (name) => ({ calls: [{ id: "1", name, arguments: {} }] });

test.each([
  { text: "On it.\n<tool_call>\nrent days=2\n</tool_call>" },
  { text: "<function=rent><parameter=days>2</parameter></function>" },
  { text: "[TOOL_CALLS]rent[ARGS]{}" },
  { text: "<|tool_calls_section_begin|>" },
  { text: "<｜tool▁calls▁begin｜>rent" },
  { text: "commentary to=functions.rent json{}" },
  { text: '```json\n{"name": "rent", "parameters": {"days": 2}}\n```' },
  { text: "[rent(days=2)]" },
  { reasoning: "I will rent it. <tool_call>{}</tool_call>" },
  named("rent<|channel|>commentary"),
])("%j is a call that was not parsed", (message) => expect(unparsed(message)).toBe(true));

test.each([
  { text: "I can rent (for two days) a bike with a tool call." },
  { text: '{"name": "Ada", "bike": "rent"}' },
  { text: "Done.", reasoning: "No <tool_call> is needed." },
  { text: "<tool_call>", ...named("rent") },
  named("steal"),
  {},
])("%j is not taken for an unparsed call", (message) => expect(unparsed(message)).toBe(false));
