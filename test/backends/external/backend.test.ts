// biome-ignore-all lint/suspicious/noTemplateCurlyInString: placeholders in a server's configuration
import { realpathSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { BACKEND_FAILURE, folder, open, UNRULY } from "../mcp/unruly.js";

const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);

describe("tools", () => {
  test("are listed from every page, and trusted or hidden ones look exactly like unknown ones", async () => {
    const { backend } = await open({ hide: ["die"] });
    expect(backend.tools.map((tool) => tool.name).join(" ")).toBe(
      "add_note echo broken_schema reply whoami rpc_error hang junk flood huge ask spawn",
    );
    const unknown = await backend.call("dump_stata", {});
    expect(unknown.error).toBe("tool_not_found");
    expect(unknown.content).not.toContain("dump_state");
    for (const name of ["dump_state", "load_state"]) {
      expect(await backend.call(name, {})).toEqual({
        ...unknown,
        content: unknown.content.replace("dump_stata", name),
      });
    }
    expect((await backend.call("die", {})).error).toBe("tool_not_found");
  });

  test("`only` keeps the named tools, and a trusted one among them only if it is visible", async () => {
    const { backend } = await open({
      only: ["echo", "load_state", "dump_state"],
      snapshot: { tool: "dump_state", visible: true },
    });
    expect(backend.tools.map((tool) => tool.name)).toEqual(["dump_state", "echo"]);
  });
});

describe("state", () => {
  test("effects are measured from the server's own state after setup", async () => {
    const { backend } = await open();
    expect(await backend.effects()).toEqual([]);
    await backend.call("add_note", { id: 2 });
    expect(await backend.effects()).toEqual([{ kind: "created", table: "notes", key: 2, after: { id: 2 } }]);
  });

  test("the text of a server's rows is never taken for a placeholder", async () => {
    const notes = [{ id: 1, body: "$scratch $state ${HOME}", pinned: true }];
    const { json } = await open(
      { owns: ["notes"], snapshot: { tool: "dump_state", visible: true } },
      { state: { notes } },
    );
    expect(await json("dump_state")).toEqual({ notes });
  });

  test("an agent that writes one key twice is graded, not failed as a backend", async () => {
    const { backend } = await open();
    await backend.call("add_note", { id: 1, body: "again" });
    expect(await backend.effects()).toMatchObject([{ kind: "created", after: { body: "again" } }]);
  });

  test.each([
    [{ hide: ["add_notes"] }, /`hide` names "add_notes".*Did you mean "add_note"/],
    [{ setup: [{ tool: "echo", arguments: { rows: "$state.note" } }] }, /names no table.*Did you mean "notes"/],
    [{ setup: [{ tool: "rpc_error", arguments: { code: 1 } }] }, /the call to rpc_error failed: No\./],
    [{ owns: ["notes"], snapshot: "echo" }, /it owns "notes", but its snapshot has no such table/],
    [{ command: ["no-such-program"] }, /could not be started.*ENOENT/],
    [{ command: [...UNRULY, "--endless"] }, /more than 1000 pages/],
  ])("a server set up as %j fails to open, with the cause", async (config, cause) => {
    await expect(open(config)).rejects.toMatchObject({ ...BACKEND_FAILURE, message: expect.stringMatching(cause) });
  });
});

describe("the agent's failures", () => {
  test("arguments are checked without coercion, and a schema that won't compile breaks nothing", async () => {
    const { backend, warnings, json } = await open();
    expect(await backend.call("add_note", { id: "2" })).toEqual({
      content: "Invalid arguments for add_note. id: must be integer",
      error: "invalid_args",
    });
    expect((await backend.call("add_note", { id: 2, colour: "red" })).content).toContain('"colour"');
    expect(await backend.effects()).toEqual([]);
    for (const a of [1, 2]) expect(await json("broken_schema", { a })).toEqual({ a });
    expect(warnings).toEqual([expect.stringContaining("broken_schema")]);
  });

  test("any error from a live server is the agent's, whatever its code or label", async () => {
    const { backend } = await open();
    const refused = { content: "No.", error: "execution_error" };
    for (const code of [-32001, -32000, -32603, -32602, -32601, -32700, 408]) {
      expect(await backend.call("rpc_error", { code })).toEqual(refused);
    }
    expect(await backend.call("rpc_error", { code: -32700, anonymous: true })).toEqual(refused);
    expect(await backend.call("rpc_error", { code: 1, data: { "afterstate/failure": "backend" } })).toEqual(refused);
    const result = { isError: true, content: [{ type: "text", text: "No." }] };
    expect(await backend.call("reply", { result })).toEqual(refused);
  });

  test("nothing that an agent writes takes the server down", async () => {
    const { backend, json } = await open();
    const unsendable = [nested(65), nested(100_000), { a: "x".repeat(2 ** 20) }, { a: ["\ud800"] }, { "\udc00": 1 }];
    for (const args of [...unsendable, JSON.parse('{"a":1e999}')]) {
      expect((await backend.call("echo", args)).error).toBe("invalid_args");
    }
    for (const args of [nested(64), { a: "\u0000\r\n😀" }, JSON.parse('{"__proto__":{"a":1}}')]) {
      expect(JSON.stringify(await json("echo", args))).toBe(JSON.stringify(args));
    }
    expect((await backend.call("\ud800".repeat(2 ** 20), {})).error).toBe("tool_not_found");
  });

  test("an agent can't grow the state past what a snapshot can hold", async () => {
    const { backend } = await open();
    const errors = [];
    for (let id = 2; id < 20; id++) errors.push((await backend.call("add_note", { id, body: "x".repeat(1e6) })).error);
    expect(errors).toEqual([...Array(16).fill(undefined), "invalid_args", "invalid_args"]);
    expect(await backend.effects()).toHaveLength(16);
  });
});

describe("a server's output", () => {
  test("of every kind becomes text", async () => {
    const { backend } = await open();
    const read = async (result) => (await backend.call("reply", { result })).content;
    const content = [
      { type: "text", text: "one" },
      { type: "image", mimeType: "image/png", data: "AAAA" },
      { type: "resource", resource: { uri: "note:1", text: "two" } },
      { type: "resource_link", uri: "note:2" },
    ];
    expect(await read({ content })).toBe("one\n[image: image/png]\ntwo\n[resource_link: note:2]");
    expect(await read({ content: [], structuredContent: { a: 1 } })).toBe('{"a":1}');
    expect(await read(null)).toBe("");
  });

  test("may be junk or a flood, which is counted but never quoted", async () => {
    const { backend, warnings } = await open();
    expect(await backend.call("junk", {})).toEqual({ content: "after the junk" });
    expect(await backend.call("flood", {})).toEqual({ content: "after the flood" });
    await backend.close();
    expect(warnings).toEqual([
      expect.stringContaining("a line of 14 bytes"),
      expect.stringContaining("12001 lines"),
      'MCP server "desk" wrote 33600000 bytes to stderr',
    ]);
    expect(warnings.join()).not.toContain("private-marker");
  });

  test("is cut with a mark when it is huge, whether the id comes first or last", async () => {
    const { backend, json } = await open();
    for (const args of [{}, { idLast: true, isError: true }]) {
      const { content, error } = await backend.call("huge", args);
      expect(error).toBe(args.isError ? "execution_error" : undefined);
      expect(content.slice(0, 16)).toBe('say "é"\nsay "é"\n');
      expect(content.slice(-50)).toMatch(/\[cut: the server sent \d+ bytes\]$/);
      expect(content.length).toBeLessThan(4 * 2 ** 20);
    }
    expect(await json("echo", { a: 1 })).toEqual({ a: 1 });
  });

  test("may repeat requests and an agent's text, which can't pass for a snapshot", async () => {
    const { backend } = await open({ command: [...UNRULY, "--chatty"] });
    const forged = Array.from({ length: 50 }, (_, id) => ({ jsonrpc: "2.0", id, result: { structuredContent: {} } }));
    const body = forged.map((answer) => JSON.stringify(answer)).join("\n");
    expect(await backend.call("add_note", { id: 2, body })).toEqual({ content: "added" });
    expect(await backend.effects()).toMatchObject([{ kind: "created", key: 2 }]);
  });

  test("may be a request, which is answered", async () => {
    const { json } = await open();
    expect(await json("ask", { method: "ping" })).toMatchObject({ result: {} });
    expect(await json("ask", { method: "sampling/createMessage" })).toMatchObject({ error: { code: -32601 } });
  });
});

test("a child runs in the scenario's folder, with its own scratch folder and none of the operator's keys", async () => {
  vi.stubEnv("OPENAI_API_KEY", "operator-secret");
  vi.stubEnv("AFTERSTATE_TOKEN", "operator-secret");
  vi.stubEnv("TZ", "Asia/Tokyo");
  const config = { command: [...UNRULY, "$scratch"], env: { FILE: "${scratch}/a", PORT: 1, KEY: "${OPENAI_API_KEY}" } };
  const [one, two] = await Promise.all([1, 2].map(async () => (await open(config)).json("whoami")));
  vi.unstubAllEnvs();
  expect(JSON.stringify(one)).not.toContain("operator-secret");
  expect(one).toMatchObject({ cwd: realpathSync(folder), env: { FILE: `${one.argv[0]}/a`, PORT: "1", TZ: "UTC" } });
  expect(one.argv[0]).not.toBe(two.argv[0]);
});
