import { setTimeout as sleep } from "node:timers/promises";
import { defineTool, z } from "afterstate";

export default [
  defineTool({
    name: "wait",
    description: "Answer after some seconds.",
    input: z.object({ seconds: z.number().min(0).max(3600) }),
    readOnly: true,
    run: ({ seconds }) => sleep(seconds * 1000, "Waited.", { ref: false }),
  }),
  defineTool({
    name: "fill",
    description: "Answer with this many bytes.",
    input: z.object({
      bytes: z
        .int()
        .min(0)
        .max(2 ** 26),
    }),
    readOnly: true,
    run: ({ bytes }) => "x".repeat(bytes),
  }),
  defineTool({
    name: "keep",
    description: "Keep any value in a new row.",
    input: z.object({ value: z.unknown() }),
    run: ({ value }, { world }) => world.table("kept").create({ value: value as never }).id,
  }),
];
