import { defineTable, defineTool, z } from "afterstate";

export const ROOMS = ["attic", "cellar", "hall", "kitchen"] as const;

const lamps = defineTable("lamps", z.object({ room: z.enum(ROOMS), lit: z.boolean() }));

export default [
  defineTool({
    name: "switch_on",
    description: "Switches a room's lamp on.",
    input: z.object({ room: z.enum(ROOMS).describe("Where the lamp is.") }),
    run: ({ room }, { world }) => world.table(lamps).update(room, { lit: true }),
  }),
];
