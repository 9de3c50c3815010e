import { expect, test } from "vitest";
import { load, SERVER, start } from "./stored.js";

test("a server gets only the tables that it owns, and none of a store's", async () => {
  const setup = [{ tool: "add_note", arguments: { got: "$state" } }];
  const given = async (server) => {
    const scenario = await load({
      stores: { docs: { kind: "files" } },
      servers: {
        app: {
          command: [...SERVER, "$store.docs.path"],
          setup,
          snapshot: { tool: "dump_state", visible: true },
          ...server,
        },
      },
      state: { notes: [{ id: 1 }], others: [{ id: 2 }], docs: [{ path: "a", content: "b" }] },
    });
    return Object.keys((await (await start(scenario)).call("dump_state")).notes[0].got);
  };
  expect(await Promise.all([given({ owns: ["notes"] }), given({})])).toEqual([["notes"], ["notes", "others"]]);
});
