import { defineTable, defineTool, z } from "afterstate";

export const notes = defineTable("notes", z.object({ id: z.string(), text: z.string() }));

export default [
  defineTool({
    name: "add_note",
    description: "Adds a note.",
    input: z.object({ text: z.string() }),
    run: (note, { world }) => world.table(notes).create(note),
  }),
  defineTool({
    name: "list_notes",
    description: "Lists the notes.",
    input: z.object({}),
    readOnly: true,
    run: (_, { world }) => world.table(notes).all(),
  }),
];
