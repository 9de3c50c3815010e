// A base URL is where a client finds an OpenEnv environment. The server has one at its root, and two for each scenario.
import { didYouMean, quote } from "../errors/index.js";
import type { Scenario } from "../scenario/index.js";
import { conversationDialect } from "./dialects/conversation.js";
import { toolDialect } from "./dialects/tool.js";
import { invalidRequest } from "./request-error.js";
import type { BaseUrl, Dialect } from "./sessions/session.js";

/** A route prefix under which all the environment's routes are registered, in one dialect. */
export interface Mount {
  readonly prefix: string;
  readonly dialect: Dialect;
  /** The group that its routes form in the OpenAPI document. */
  readonly tag: string;
}

export const MOUNTS: readonly Mount[] = [
  { prefix: "", dialect: conversationDialect, tag: "All scenarios" },
  { prefix: "/scenarios/:scenario", dialect: conversationDialect, tag: "One scenario" },
  { prefix: "/scenarios/:scenario/tools", dialect: toolDialect, tag: "One scenario, tool dialect" },
];

/** Returns the function that finds the base URL of a request under this mount. */
export function baseUrlFinder(
  { prefix, dialect }: Mount,
  scenarios: readonly Scenario[],
): (params: unknown) => BaseUrl {
  const root: BaseUrl = { path: "", scenarios, dialect };
  if (!prefix) return () => root;
  const bases = new Map(
    scenarios.map((each) => [each.name, { path: prefix.replace(":scenario", each.name), scenarios: [each], dialect }]),
  );
  return (params) => {
    const { scenario } = params as { scenario: string };
    const base = bases.get(scenario);
    if (base) return base;
    throw invalidRequest(`There is no scenario ${quote(scenario)}.${didYouMean(scenario, bases.keys())}`, 404);
  };
}
