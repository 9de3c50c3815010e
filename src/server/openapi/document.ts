import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import type { ToolSpec } from "../../backends/index.js";
import { VERSION } from "../../package/index.js";
import type { Scenario } from "../../scenario/index.js";
import { type ApiDocument, addExamples } from "./examples.js";

/**
 * The page's Content-Security-Policy. The plugin's own allows styles and fonts from any https site, yet blocks a style
 * that its page needs.
 */
const DOCS_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'";

const SESSION_NOTE =
  "This page remembers the session that POST /reset opens, " +
  "and sends its id to the other routes of that base URL unless you give one.";

interface PageRequest {
  readonly url: string;
  readonly headers: Record<string, string>;
}

// The plugin sends these two functions to the browser as text, so they can use nothing else of this module.

const rememberSession = (response: PageRequest): PageRequest => {
  const id = response.headers["x-session-id"];
  const base = /^(.*)\/reset(\?|$)/.exec(response.url)?.[1];
  if (id && base) Reflect.set(globalThis, `session at ${base}`, id);
  return response;
};

const sendSession = (request: PageRequest): PageRequest => {
  const base = /^(.*)\/(step|state|fork|agent|close)$/.exec(request.url)?.[1];
  const id = Reflect.get(globalThis, `session at ${base}`);
  if (id) request.headers["x-session-id"] ??= id;
  return request;
};

/** Builds the OpenAPI document from the routes that are added afterwards, and serves its page at `/docs`. */
export async function addOpenApi(app: FastifyInstance, defaultScenario: Scenario): Promise<void> {
  const description =
    "An OpenEnv environment server: start an episode with reset, and act in it with step. " +
    "Each base URL also has WebSockets at /ws and /mcp.";
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "afterstate", version: VERSION, description },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{}, { token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  let tools: readonly ToolSpec[] | undefined;
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    staticCSP: DOCS_POLICY,
    uiConfig: {
      layout: "BaseLayout",
      tryItOutEnabled: true,
      requestInterceptor: sendSession as never,
      responseInterceptor: rememberSession as never,
    },
    uiHooks: {
      async preHandler(request) {
        // While the backend is down, the page has no example of a call.
        if (request.url.endsWith("/json")) tools ??= await defaultScenario.listTools().catch(() => undefined);
      },
    },
    transformSpecification(document) {
      addExamples(document as ApiDocument, defaultScenario, tools ?? []);
      return { ...document, info: { ...document.info, description: `${description}\n\n${SESSION_NOTE}` } };
    },
    theme: { title: "afterstate API" },
  });
}

/**
 * The document that one base URL serves. The root serves all of it, and any other only its own routes, without their
 * prefix.
 */
export function openApiOf(
  app: FastifyInstance,
  { prefix, tag }: { prefix: string; tag: string },
  path: string,
): object {
  const document = app.swagger() as unknown as ApiDocument;
  if (!prefix) return document;
  const template = prefix.replace(":scenario", "{scenario}");
  const paths = Object.entries(document.paths).flatMap(([route, operations]) => {
    const own = Object.entries(operations)
      .filter(([, { tags }]) => tags?.includes(tag))
      .map(([method, operation]) => [
        method,
        { ...operation, parameters: operation.parameters?.filter(({ name }) => name !== "scenario") },
      ]);
    return own.length ? [[route.slice(template.length), Object.fromEntries(own)]] : [];
  });
  return { ...document, servers: [{ url: path }], paths: Object.fromEntries(paths) };
}
