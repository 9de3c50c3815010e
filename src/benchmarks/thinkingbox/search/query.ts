import { z } from "zod";
import { groupBy } from "../../../grading/index.js";
import type { JsonObject } from "../../../world/index.js";
import { rank } from "./ranking.js";

/** The parameters of a Typesense search that the benchmark's servers rely on. */
export const querySchema = z.object({
  q: z.string().default(""),
  query_by: z.string(),
  group_by: z.string().optional(),
  per_page: z.coerce.number().default(10),
  filter_by: z.never({ error: "filters need a real Typesense" }).optional(),
});

const HITS_PER_GROUP = 3;

/** Runs one search, and returns its result in Typesense's format. */
export function searchDocuments(documents: readonly JsonObject[], query: z.infer<typeof querySchema>): JsonObject {
  const { q, query_by, group_by, per_page } = query;
  const fields = query_by.split(",").map((field) => field.trim());
  const byMeaning = fields.includes("embedding");
  const texts = documents.map((document) => fields.map((field) => document[field] ?? "").join(" "));
  const hits = rank(texts, q)
    .filter(({ score }) => byMeaning || score > 0 || q === "*")
    .map(({ index, score }) => ({
      document: documents[index] ?? {},
      text_match: Math.round(score * 1000),
      ...(byMeaning && { vector_distance: 1 / (1 + score) }),
    }));
  if (group_by === undefined) return { found: hits.length, hits: hits.slice(0, per_page) };
  const groups = [...groupBy(hits, (hit) => hit.document[group_by] ?? null)].map(([key, members]) => ({
    group_key: [key],
    hits: members.slice(0, HITS_PER_GROUP),
  }));
  return { found: groups.length, grouped_hits: groups.slice(0, per_page) };
}
