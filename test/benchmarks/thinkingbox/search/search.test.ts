import { expect, it, onTestFinished } from "vitest";
import { typesenseSearch } from "../../../../src/benchmarks/thinkingbox/search/search.js";
import { endpoint } from "../../../eval/desk.js";
import { typesenseStandIn } from "../typesense-stand-in.js";

it("makes and drops one collection, however often Typesense is probed", async () => {
  const typesense = await typesenseStandIn();
  onTestFinished(() => typesense.close());
  const search = typesenseSearch(typesense.url, "mine");
  await Promise.all([search.probe(), search.probe()]);
  await search.probe();
  const changes = typesense.calls.filter((call) => !call.startsWith("GET"));
  expect(changes).toEqual(["POST collections mine", "DELETE collections/* mine"]);
});

it("says so when a healthy Typesense can't get the embedding model, and tries again next time", async () => {
  const offline = { status: 400, body: { message: "Failed to download model file" } };
  const { url, requests } = await endpoint([offline, { body: {} }], { body: { ok: true } });
  const search = typesenseSearch(url, "mine");
  await expect(search.probe()).rejects.toThrow(/Failed to download model file.*can download ts\/e5-small/);
  expect(requests[0].body.fields[1].embed.model_config).toEqual({ model_name: "ts/e5-small" });
  await search.probe();
  expect(requests).toHaveLength(3);
});
