import { defineFamily } from "afterstate";

export default [
  defineFamily({
    name: "numbered",
    generate({ random }) {
      const text = `n${random.int(1, 1_000_000_000)}`;
      return { request: `Note ${text}`, params: { text }, expect: { created: { notes: [{ text }] } } };
    },
    async solve(note, agent) {
      await agent.call("add_note", note, async () => (await agent.call<object[]>("list_notes"))[0]);
    },
  }),
];
