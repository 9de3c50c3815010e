import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { VERSION } from "../package/package-info.js";

interface Operation {
  readonly tags?: readonly string[];
  readonly parameters?: readonly { readonly name: string }[];
}

interface Document {
  readonly paths: Readonly<Record<string, Readonly<Record<string, Operation>>>>;
}

/** The plugin's own policy admits styles and fonts from any https site, yet blocks a style that its page needs. */
const DOCS_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'";

/** Builds the OpenAPI document from the routes that are added afterwards, and serves its page at `/docs`. */
export async function addOpenApi(app: FastifyInstance): Promise<void> {
  const description =
    "OpenEnv's reset and step over stateful worlds. Each base URL also has WebSockets at /ws and /mcp.";
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "afterstate", version: VERSION, description },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{}, { token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  await app.register(swaggerUi, {
    routePrefix: "/docs",
    staticCSP: DOCS_POLICY,
    uiConfig: { layout: "BaseLayout" },
    theme: { title: "afterstate API" },
  });
}

/** The document as one base URL serves it: whole at the root, elsewhere its own routes with their prefix taken off. */
export function openApiOf(
  app: FastifyInstance,
  { prefix, tag }: { prefix: string; tag: string },
  path: string,
): object {
  const document = app.swagger() as unknown as Document;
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
