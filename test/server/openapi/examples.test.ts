import { expect, test } from "vitest";
import { serve } from "../harness.js";

test("every request body on the API page has examples, and the server takes each as it stands", async () => {
  const { http } = await serve({ access: { adminToken: "operator" } });
  const { paths } = (await http("/docs/json")).json;
  const without: string[] = [];
  let session: string | undefined;
  for (const [path, { post }] of Object.entries<{ post }>(paths)) {
    if (!post?.requestBody) continue;
    const { examples } = post.requestBody.content["application/json"];
    if (!examples) without.push(path);
    const url = path.replace(/\{(\w+)\}/g, (_, name) => post.parameters.find((each) => each.name === name).example);
    for (const { value } of Object.values<{ value }>(examples ?? {})) {
      const headers = { authorization: "Bearer operator" };
      const { status, json } = await http(url, value, {
        headers,
        session: url.endsWith("/step") ? session : undefined,
      });
      expect([url, status, json.error ?? json.detail]).toEqual([url, 200, undefined]);
      session = json.session_id ?? session;
    }
  }
  // Their body is a whole line of a run.
  expect(without).toEqual(["/admin/grade", "/admin/claims"]);
});
