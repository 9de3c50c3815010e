// The tools that the conformance suite calls: a scenario's own, and those of two MCP servers behind it.
import { cpSync } from "node:fs";
import { CLIENT_CAPABILITIES_META_KEY } from "@modelcontextprotocol/server";
import { RELAY } from "../../backends/mcp/relay/relay-helpers.js";
import {
  asking,
  form,
  PIXEL,
  reportProgress,
  said,
  sampling,
  serveSdkTools,
} from "../../backends/mcp/relay/sdk-peer.js";
import { edit, scratch } from "../../scratch.js";
import { NEWEST, SCENARIO } from "../peers.js";

const TEXT = { type: "string" };
const IMAGE = { type: "image", mimeType: "image/png", data: PIXEL };
const NOTE = { type: "resource", resource: { uri: "note:1", mimeType: "text/plain", text: "A note." } };
const NAME = form("Who are you?", { name: TEXT });
const ROOTS = { method: "roots/list", params: {} };

const gives =
  (...content) =>
  () => ({ content });
/** Sends its question as a request, as a tool does before 2026-07-28. */
const requests = (question) => async (args, request) => said(await request.send(question(args)));
/** Returns each round of questions until it has the answers, as a tool does in 2026-07-28. */
const returns =
  (...rounds) =>
  (_, { inputResponses, requestState }) => {
    const next = inputResponses ? Number(requestState()) + 1 : 0;
    return rounds[next] ? asking(rounds[next], String(next)) : said(inputResponses);
  };

async function logs(_, { log }) {
  for (const step of ["Started.", "Halfway.", "Done."]) await log("info", step);
  return said("Logged.");
}

const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));
const OPTIONS = ["option1", "option2", "option3"];
const CHOICES = {
  untitledSingle: { type: "string", enum: OPTIONS },
  titledSingle: { type: "string", oneOf: titled("value1", "value2") },
  legacyEnum: { type: "string", enum: ["opt1", "opt2"], enumNames: ["One", "Two"] },
  untitledMulti: { type: "array", items: { type: "string", enum: OPTIONS } },
  titledMulti: { type: "array", items: { anyOf: titled("value1", "value2") } },
};
const DEFAULTS = {
  name: { type: "string", default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
};

const OLDER_TOOLS = {
  test_image_content: gives(IMAGE),
  test_audio_content: gives({ type: "audio", mimeType: "audio/wav", data: btoa("RIFF") }),
  test_embedded_resource: gives(NOTE),
  test_multiple_content_types: gives({ type: "text", text: "Both:" }, IMAGE, NOTE),
  test_tool_with_logging: logs,
  test_logging_tool: logs,
  async test_tool_with_progress(_, request) {
    for (const progress of [0, 50, 100]) await reportProgress(request, progress);
    return said("Done.");
  },
  test_sampling: requests(({ prompt }) => sampling(prompt)),
  test_missing_capability: requests(() => sampling("Say something.")),
  test_elicitation: requests(({ message }) => form(message, { username: TEXT, email: TEXT })),
  test_elicitation_sep1034_defaults: requests(() => form("Check these.", DEFAULTS, [])),
  test_elicitation_sep1330_enums: requests(() => form("Choose.", CHOICES)),
};

const CONFIRM = { confirm: form("Sure?", { ok: { type: "boolean" } }) };
const NEWER_TOOLS = {
  test_streaming_elicitation: returns({ user_name: NAME }),
  test_input_required_result_elicitation: returns({ user_name: NAME }),
  test_input_required_result_sampling: returns({ capital_question: sampling("Name a capital.") }),
  test_input_required_result_list_roots: returns({ client_roots: ROOTS }),
  test_input_required_result_request_state: (_, { requestState }) =>
    requestState() === "kept" ? said("state-ok") : asking(CONFIRM, "kept"),
  test_input_required_result_multiple_inputs: returns({ user_name: NAME, greeting: sampling("Greet."), roots: ROOTS }),
  test_input_required_result_multi_round: returns({ step1: NAME }, { step2: form("Which?", { color: TEXT }) }),
  test_input_required_result_tampered_state: returns(CONFIRM),
  test_input_required_result_capabilities: (_, { envelope }) =>
    asking({ any: envelope[CLIENT_CAPABILITIES_META_KEY].elicitation ? NAME : sampling("Greet.") }),
};

/** Starts the servers, and gives the folder of the peers' scenario with them added. */
export async function conformanceScenario(): Promise<string> {
  const servers = {
    older: { url: await serveSdkTools(OLDER_TOOLS), snapshot: false, relay: RELAY },
    newer: {
      url: await serveSdkTools(NEWER_TOOLS),
      snapshot: false,
      protocol: NEWEST,
      relay: ["elicitation", "sampling", "roots"],
    },
  };
  const folder = scratch();
  cpSync(SCENARIO, folder, { recursive: true });
  return edit(folder, { "scenario.yaml": [["tables:", `servers: ${JSON.stringify(servers)}\ntables:`]] });
}
