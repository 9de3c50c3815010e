import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { VERSION } from "../../package/index.js";
import { jsonObjectSchema, resetSchema, stateSchema } from "../../protocol/index.js";
import type { Scenario } from "../../scenario/index.js";
import { loadPage, type Page, sendPage } from "../../web/index.js";
import { documented, type Routes } from "../context.js";
import { openApiOf } from "../openapi/document.js";
import { readinessSchema } from "../readiness.js";

const UNLISTED = { schema: { hide: true } };

/** The playground is one page, and a client like any other: it has no routes of its own to call. */
export function playgroundRoutes(app: FastifyInstance): void {
  let page: Page | undefined;
  app.get("/web", UNLISTED, (_, reply) => {
    page ??= loadPage("playground", "self");
    return sendPage(reply, page);
  });
  app.get("/", UNLISTED, (request, reply) =>
    // Relative, so that it holds behind a proxy that adds a prefix.
    request.headers.accept?.includes("text/html") ? reply.redirect("web") : reply.callNotFound(),
  );
}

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

/** In OpenEnv these two are fields of an observation, and its validator puts them back before it checks one. */
function withOutcome(observation: z.ZodType): z.ZodType {
  const outcome = { reward: z.number().nullish(), done: z.boolean().optional() };
  return z.union((observation as z.ZodUnion<z.ZodObject[]>).options.map((each) => each.extend(outcome)));
}

const OPEN = { config: { access: "anyone", byAddress: true } } as const;

/** Health, readiness, and what the server says of itself. */
export const infoRoutes: Routes = (app, { mount, baseOf, limits, readiness, workers }) => {
  const health = documented(mount, {
    summary: "Whether the process is up",
    reply: z.strictObject({ status: z.literal("healthy") }),
  });
  app.get("/health", { ...health, ...OPEN }, (request) => {
    baseOf(request);
    return { status: "healthy" };
  });

  const ready = documented(mount, { summary: "Whether every dependency answers", reply: readinessSchema });
  Object.assign(ready.schema.response as object, { 503: readinessSchema });
  app.get("/ready", { ...ready, ...OPEN }, async (request, reply) => {
    const { scenarios } = baseOf(request);
    const names = scenarios.map(({ name }) => name);
    const report = (await workers?.primary.call("readiness", names)) ?? (await readiness.report(scenarios));
    return reply.code(report.ready ? 200 : 503).send(report);
  });

  app.get("/metadata", documented(mount, { summary: "The default scenario", reply: metadataSchema }), (request) => {
    const { name, description, version, instructions } = baseOf(request).scenarios[0] as Scenario;
    return { name, description, version, readme_content: instructions };
  });

  app.get(
    "/schema",
    documented(mount, { summary: "JSON Schemas of this dialect", reply: schemasSchema }),
    (request) => {
      const { publicAction, observation } = baseOf(request).dialect.schemas;
      const json = (schema: z.ZodType): object => z.toJSONSchema(schema, { io: "input" });
      return {
        action: json(publicAction),
        observation: json(withOutcome(observation)),
        state: json(stateSchema),
        reset: json(resetSchema),
      };
    },
  );

  app.get(
    "/limits",
    documented(mount, { summary: "What one request may hold", reply: frameLimitsSchema }),
    (request) => {
      baseOf(request);
      return frameLimitsSchema.parse(limits);
    },
  );

  app.get("/openapi.json", documented(mount, { summary: "This document", reply: jsonObjectSchema }), (request) =>
    openApiOf(app, mount, baseOf(request).path),
  );

  if (mount.prefix) return;
  const list = z.strictObject({ version: z.string(), scenarios: scenariosSchema });
  app.get(
    "/scenarios",
    documented(mount, { summary: "The loaded scenarios, the default first", reply: list }),
    (request) => ({
      version: VERSION,
      scenarios: baseOf(request).scenarios.map(({ name, description, version, hash }) => ({
        name,
        description,
        version,
        hash,
      })),
    }),
  );
};
