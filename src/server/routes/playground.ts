import type { FastifyInstance } from "fastify";
import { loadPage, type Page, sendPage } from "../../web/index.js";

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
