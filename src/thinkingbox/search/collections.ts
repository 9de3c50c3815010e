import { z } from "zod";
import type { Json, JsonObject } from "../../world/json.js";
import { type Ranker, rankerOf } from "./ranking.js";

export interface Reply {
  readonly status: number;
  readonly body: Json;
}

const named = z.looseObject({ name: z.string() });
const document = z.record(z.string(), z.json());
const searches = z.object({ searches: z.array(z.record(z.string(), z.unknown())) });
const search = z.object({
  collection: z.string(),
  q: z.string().default(""),
  query_by: z.string(),
  group_by: z.string().optional(),
  per_page: z.coerce.number().default(10),
  filter_by: z.never({ error: "filters need a real Typesense" }).optional(),
});

const HITS_PER_GROUP = 3;
const NOT_FOUND: Reply = { status: 404, body: { message: "Not Found" } };

/** The five calls of Typesense's HTTP API that the benchmark's servers make, over one episode's collections. */
export class Collections {
  private readonly documents = new Map<string, JsonObject[]>();
  private readonly rankers = new Map<string, Ranker>();

  /** Throws a `ZodError` on a body that the call does not take. */
  answer(method: string, url: URL, body: unknown): Reply {
    const [root, name = "", part = ""] = url.pathname.split("/").slice(1).map(decodeURIComponent);
    const call = `${method} ${root}${name && "/*"}${part && `/${part}`}`;
    const documents = this.documents.get(name);
    switch (call) {
      case "POST collections":
        return this.create(named.parse(body).name);
      case "GET collections/*":
        return documents ? { status: 200, body: { name, num_documents: documents.length } } : NOT_FOUND;
      case "DELETE collections/*":
        this.rankers.clear();
        return this.documents.delete(name) ? { status: 200, body: { name } } : NOT_FOUND;
      case "POST collections/*/documents": {
        const added = document.parse(body);
        this.rankers.clear();
        return documents?.push(added) ? { status: 201, body: added } : NOT_FOUND;
      }
      case "POST multi_search": {
        const shared = Object.fromEntries(url.searchParams);
        const results = searches.parse(body).searches.map((own) => this.search(search.parse({ ...shared, ...own })));
        return { status: 200, body: { results } };
      }
      default:
        return { status: 400, body: { message: `${method} ${url.pathname} needs a real Typesense` } };
    }
  }

  private create(name: string): Reply {
    if (this.documents.has(name)) return { status: 409, body: { message: `Collection ${name} already exists` } };
    this.documents.set(name, []);
    return { status: 201, body: { name, num_documents: 0 } };
  }

  private search({ collection, q, query_by, group_by, per_page }: z.infer<typeof search>): JsonObject {
    const documents = this.documents.get(collection);
    if (!documents) return { code: 404, error: "Not Found" };
    const fields = query_by.split(",").map((field) => field.trim());
    const byMeaning = fields.includes("embedding");
    const ranked = q === "" && !byMeaning ? [] : this.ranker(collection, documents, fields)(q);
    const hits = ranked
      .filter(({ score }) => byMeaning || score > 0 || q === "*")
      .map(({ index, score }) => ({
        document: documents[index] ?? {},
        text_match: Math.round(score * 1000),
        ...(byMeaning && { vector_distance: 1 / (1 + score) }),
      }));
    if (group_by === undefined) return { found: hits.length, hits: hits.slice(0, per_page) };
    const groups = [...new Set(hits.map((hit) => hit.document[group_by] ?? null))].map((key) => ({
      group_key: [key],
      hits: hits.filter((hit) => (hit.document[group_by] ?? null) === key).slice(0, HITS_PER_GROUP),
    }));
    return { found: groups.length, grouped_hits: groups.slice(0, per_page) };
  }

  /** Most episodes never search, so documents are indexed by the first query. */
  private ranker(collection: string, documents: readonly JsonObject[], fields: readonly string[]): Ranker {
    const key = JSON.stringify([collection, fields]);
    const ranker = this.rankers.get(key) ?? rankerOf(documents.map((row) => fields.map((f) => row[f] ?? "").join(" ")));
    this.rankers.set(key, ranker);
    return ranker;
  }
}
