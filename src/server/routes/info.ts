import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { VERSION } from "../../package/index.js";
import { jsonObjectSchema, resetSchema, stateSchema } from "../../protocol/index.js";
import type { Scenario } from "../../scenario/index.js";
import { loadPage, type Page, sendPage } from "../../web/index.js";
import { describeRoute, type Routes } from "../context.js";
import { openApiOf } from "../openapi/document.js";
import { readinessSchema } from "../readiness.js";

const metadataSchema = z.strictObject({
  name: z.string(),
  description: z.string(),
  version: z.string(),
  readme_content: z.string(),
});

const scenariosSchema = z.array(
  z.strictObject({ name: z.string(), description: z.string(), version: z.string(), hash: z.string() }),
);

const schemasSchema = z.strictObject({
  action: jsonObjectSchema,
  observation: jsonObjectSchema,
  state: jsonObjectSchema,
  reset: jsonObjectSchema,
});

const frameLimitsSchema = z.object({ frame_bytes: z.int(), json_depth: z.int(), batch_calls: z.int() });

/**
 * Adds `reward` and `done`. In OpenEnv they are fields of an observation, and its validator puts them back before
 * checking one.
 */
function withRewardAndDone(observation: z.ZodType): z.ZodType {
  const outcome = { reward: z.number().nullish(), done: z.boolean().optional() };
  return z.union((observation as z.ZodUnion<z.ZodObject[]>).options.map((each) => each.extend(outcome)));
}

const PROBE_ACCESS = { config: { access: "anyone", byAddress: true } } as const;

/** The routes that describe the server: its health, readiness, scenarios, schemas and limits. */
export const infoRoutes: Routes = (app, { mount, baseUrlOf, limits, readiness, workers }) => {
  const health = describeRoute(mount, {
    summary: "Check that the process is up",
    reply: z.strictObject({ status: z.literal("healthy") }),
  });
  app.get("/health", { ...health, ...PROBE_ACCESS }, (request) => {
    // This throws a 404 for an unknown scenario.
    baseUrlOf(request);
    return { status: "healthy" };
  });

  const ready = describeRoute(mount, {
    summary: "Check that the scenarios and models respond, and that the server is not shutting down",
    reply: readinessSchema,
  });
  Object.assign(ready.schema.response as object, { 503: readinessSchema });
  app.get("/ready", { ...ready, ...PROBE_ACCESS }, async (request, reply) => {
    const { scenarios } = baseUrlOf(request);
    const names = scenarios.map(({ name }) => name);
    const report = (await workers?.primary.call("readiness", names)) ?? (await readiness.report(scenarios));
    return reply.code(report.ready ? 200 : 503).send(report);
  });

  app.get(
    "/metadata",
    describeRoute(mount, { summary: "Describe the default scenario", reply: metadataSchema }),
    (request) => {
      const { name, description, version, instructions } = baseUrlOf(request).scenarios[0] as Scenario;
      return { name, description, version, readme_content: instructions };
    },
  );

  app.get(
    "/schema",
    describeRoute(mount, { summary: "Get the JSON Schemas of this dialect", reply: schemasSchema }),
    (request) => {
      const { publicAction, observation } = baseUrlOf(request).dialect.schemas;
      const json = (schema: z.ZodType): object => z.toJSONSchema(schema, { io: "input" });
      return {
        action: json(publicAction),
        observation: json(withRewardAndDone(observation)),
        state: json(stateSchema),
        reset: json(resetSchema),
      };
    },
  );

  app.get(
    "/limits",
    describeRoute(mount, { summary: "Get the limits on the size of one request", reply: frameLimitsSchema }),
    (request) => {
      baseUrlOf(request);
      return frameLimitsSchema.parse(limits);
    },
  );

  app.get(
    "/openapi.json",
    describeRoute(mount, { summary: "Get this OpenAPI document", reply: jsonObjectSchema }),
    (request) => openApiOf(app, mount, baseUrlOf(request).path),
  );

  if (mount.prefix) return;
  const list = z.strictObject({ version: z.string(), scenarios: scenariosSchema });
  app.get(
    "/scenarios",
    describeRoute(mount, { summary: "List the scenarios, starting with the default one", reply: list }),
    (request) => ({
      version: VERSION,
      scenarios: baseUrlOf(request).scenarios.map(({ name, description, version, hash }) => ({
        name,
        description,
        version,
        hash,
      })),
    }),
  );
};

const UNLISTED = { schema: { hide: true } };

/** Serves the playground's page. The page is an ordinary client, and needs no other routes of its own. */
export function playgroundRoutes(app: FastifyInstance): void {
  let page: Page | undefined;
  app.get("/web", UNLISTED, (_, reply) => {
    page ??= loadPage("playground", "self");
    return sendPage(reply, page);
  });
  app.get("/", UNLISTED, (request, reply) =>
    // The redirect is relative, so that it works behind a proxy that adds a prefix.
    request.headers.accept?.includes("text/html") ? reply.redirect("web") : reply.callNotFound(),
  );
}
