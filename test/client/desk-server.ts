import { onTestFinished } from "vitest";
import { loadScenario } from "../../src/scenario/index.js";
import { buildServer } from "../../src/server/index.js";
import { DESK } from "../eval/desk.js";

export const access = { token: "harness-token", adminToken: "admin-token" };

const desk = await loadScenario(DESK);

export async function deskServer(options = {}) {
  const { app, context } = await buildServer({ scenarios: [desk], access, ...options });
  onTestFinished(() => app.close());
  return { url: await app.listen({ host: "127.0.0.1", port: 0 }), app, sessions: context.sessions };
}
