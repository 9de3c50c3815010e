import type { FastifyInstance } from "fastify";
import { didYouMean, quote } from "../../errors/index.js";
import { LocalEnvironment, type PlanReply, planRequestSchema } from "../../eval/index.js";
import { httpErrorSchema, jsonObjectSchema } from "../../protocol/index.js";
import { attemptOf, isGradable, MAX_SAVED_DEPTH, toRecordedUsage, trialOf, trialSchema } from "../../runs/index.js";
import type { Scenario } from "../../scenario/index.js";
import type { ServerContext } from "../context.js";
import { invalidRequest, parseRequest } from "../request-error.js";
import { readBodiesAsJson } from "../transport/http-app.js";

/** A whole trial, or a long list of tasks, is larger and deeper than a frame. */
const BODY_LIMITS = { frame_bytes: 2 ** 27, json_depth: MAX_SAVED_DEPTH, json_parts: Number.POSITIVE_INFINITY };

/**
 * Adds the routes that `eval --env-url` needs besides those for episodes. They exist only when there is an admin token.
 */
export function evaluatorRoutes(app: FastifyInstance, context: ServerContext, served: readonly Scenario[]): void {
  const { limits, sessions } = context;
  const names = served.map(({ name }) => name);

  function environmentOf(requested: readonly string[]): LocalEnvironment {
    const scenarios = [...new Set(requested.length ? requested : names)].map((name) => {
      const scenario = served[names.indexOf(name)];
      if (scenario) return scenario;
      throw invalidRequest(`This server has no scenario ${quote(name)}.${didYouMean(name, names)}`);
    });
    const { actors, episodeLimits } = sessions;
    return new LocalEnvironment({ scenarios, actors, limits: episodeLimits, processEpisodes: limits.process_episodes });
  }

  const route = (summary: string, body: object) => ({
    schema: { summary, tags: ["Operator"], body, response: { 200: jsonObjectSchema, default: httpErrorSchema } },
    config: { access: "operator" } as const,
    bodyLimit: BODY_LIMITS.frame_bytes,
  });

  void app.register(async (scope) => {
    readBodiesAsJson(scope, { ...limits, ...BODY_LIMITS });

    const plan = route(
      "Select the tasks for a run, and get its manifest (without agents) and the server's limits",
      planRequestSchema,
    );
    scope.post("/admin/plan", plan, async (request): Promise<PlanReply> => {
      const { scenarios, selection } = parseRequest(planRequestSchema, request.body ?? {});
      const environment = environmentOf(scenarios);
      const { frame_bytes, json_depth, batch_calls } = limits;
      const episodes = Math.min(environment.capacity, limits.sessions);
      return { manifest: await environment.plan(selection), episodes, frame_bytes, json_depth, batch_calls };
    });

    scope.post("/admin/grade", route("Grade a line of trials.jsonl again", jsonObjectSchema), async (request) => {
      const saved = parseRequest(trialSchema, request.body);
      const environment = environmentOf([saved.scenario]);
      if (!isGradable(saved))
        throw invalidRequest("This line holds no finished episode. Its trial has to be played again.");
      if (saved.scenario_hash !== served[names.indexOf(saved.scenario)]?.hash) {
        throw invalidRequest(`This server has another version of ${saved.scenario} than the trial was played in.`, 409);
      }
      return trialOf(await environment.grade(saved), attemptOf(saved));
    });

    const claims = route(
      "Have the judge check the agent's claims in a line of trials.jsonl against its effects",
      jsonObjectSchema,
    );
    scope.post("/admin/claims", claims, async (request) => {
      const saved = parseRequest(trialSchema, request.body);
      if (!sessions.actors.judge) throw invalidRequest("This server has no judge. Serve with --judge-model.");
      const { flag, usage } = await environmentOf([saved.scenario]).judgeClaims(saved);
      return { flag, usage: toRecordedUsage(usage) };
    });
  });
}
