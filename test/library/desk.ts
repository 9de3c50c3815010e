import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Agent, createServer, evaluate } from "../../src/index.js";
import { DESK } from "../eval/desk.js";
import { scratchFolder } from "../scratch.js";

/** Does the desk's tasks well. */
export const noter: Agent = async ({ request, call, say }) => {
  const wish = request === "Note my colour" ? await say("Which colour?") : request;
  if (!wish?.startsWith("Note ")) return "Very well.";
  await call("add_note", { text: wish.slice(5) });
  return "Noted.";
};

/** `evaluate` on the desk's three test tasks that need no judge. */
export function runDesk(options) {
  const out = join(scratchFolder(), "run");
  return evaluate({ scenarios: [DESK], split: "test", skip_judged: true, out, onWarning() {}, ...options });
}

export async function serveDesk(options = {}) {
  const server = await createServer({ scenarios: [DESK], admin_token: "admin", ...options });
  onTestFinished(() => server.close());
  return { server, url: await server.listen() };
}
