import type { FastifyRequest } from "fastify";
import { z } from "zod";
import { quote } from "../../errors/index.js";
import { TimeSlice } from "../../process/index.js";
import {
  type LevelEntry,
  levelEntrySchema,
  scopeOf,
  splitBodySchema,
  type TaskEntry,
  taskBodySchema,
  taskEntrySchema,
  taskRangeBodySchema,
} from "../../protocol/index.js";
import {
  type CatalogSplit,
  checkIndex,
  familiesOf,
  levelsOf,
  type Scenario,
  SPLITS,
  splitOf,
  type TaskSource,
  tasksInScope,
  uidsOf,
} from "../../scenario/index.js";
import { documented, type Routes } from "../context.js";
import { invalid, parseRequest } from "../request-error.js";
import { encode } from "../transport/encode.js";

/** How many tasks of an endless split `/tasks` shows. */
const PREVIEW = 1000;
const LONGEST_RANGE = 100_000;

function entries(scenario: TaskSource, split: CatalogSplit, start: number, stop: number): TaskEntry[] {
  return uidsOf(scenario, split, start, stop).map((id, offset) => ({ id, split, index: start + offset }));
}

/** OpenEnv's task API. A task shows its UID, and on request its family. Even its tags can give the answer away. */
export const taskRoutes: Routes = (app, { mount, baseOf }) => {
  const params = {
    env: z.string().meta({ description: "The name that /list_environments gives.", examples: ["travel"] }),
  };
  const docs = (summary: string, reply: z.ZodType, body?: z.ZodType) =>
    documented(mount, { summary, reply, body, params });
  const tasks = z.array(taskEntrySchema);
  const defaultOf = (request: FastifyRequest): Scenario => baseOf(request).scenarios[0] as Scenario;

  const scenarioOf = (request: FastifyRequest): Scenario => {
    const scenario = defaultOf(request);
    const { env } = request.params as { env: string };
    if (env === scenario.name) return scenario;
    throw invalid(`The environment at this base URL is "${scenario.name}", not ${quote(env)}.`, 404);
  };

  const read = <Body extends z.output<typeof splitBodySchema>>(request: FastifyRequest, schema: z.ZodType<Body>) => {
    const whole = scenarioOf(request);
    const body = parseRequest(schema, request.body ?? {});
    const scenario = tasksInScope(whole, scopeOf(body));
    const split = splitOf(scenario, body.split);
    return { ...body, scenario, split, size: scenario.catalog.size(split) };
  };

  app.get(
    "/list_environments",
    documented(mount, { summary: "The one environment here", reply: z.array(z.string()) }),
    (request) => [defaultOf(request).name],
  );

  app.get(
    "/:env/splits",
    docs("The splits", z.array(z.strictObject({ name: z.string(), type: z.enum(SPLITS) }))),
    (request) => scenarioOf(request).catalog.splits.map((name) => ({ name, type: name === "base" ? "test" : name })),
  );

  app.get(
    "/:env/levels",
    docs("The levels, each with its splits and families", z.array(levelEntrySchema)),
    (request) => {
      const scenario = scenarioOf(request);
      return levelsOf(scenario).map((level): LevelEntry => {
        const { splits } = tasksInScope(scenario, { level }).catalog;
        return { level, splits, families: familiesOf(scenario, level) };
      });
    },
  );

  const listed = z.strictObject({ tasks, env_name: z.string() });
  app.post(
    "/:env/tasks",
    docs("A split's tasks; the first 1,000 of an endless one", listed, splitBodySchema),
    (request) => {
      const { scenario, split, size } = read(request, splitBodySchema);
      return {
        tasks: entries(scenario, split, 0, scenario.catalog.endless(split) ? PREVIEW : size),
        env_name: scenario.name,
      };
    },
  );

  app.post(
    "/:env/num_tasks",
    docs("A split's size", z.strictObject({ num_tasks: z.int() }), splitBodySchema),
    (request) => ({
      num_tasks: read(request, splitBodySchema).size,
    }),
  );

  app.post("/:env/task", docs("One task", z.strictObject({ task: taskEntrySchema }), taskBodySchema), (request) => {
    const { scenario, split, index } = read(request, taskBodySchema);
    checkIndex(scenario, split, index);
    return { task: entries(scenario, split, index, index + 1)[0] };
  });

  app.post(
    "/:env/task_range",
    docs("Tasks, as a Python slice picks them", z.strictObject({ tasks }), taskRangeBodySchema),
    async (request, reply) => {
      const { scenario, split, size, start, stop, with_family } = read(request, taskRangeBodySchema);
      const within = (bound: number): number => (bound < 0 ? Math.max(0, size + bound) : Math.min(size, bound));
      const [from, to] = [within(start ?? 0), within(stop ?? size)];
      if (to - from > LONGEST_RANGE)
        throw invalid(`A range holds at most ${LONGEST_RANGE} tasks. Ask for it in parts.`, 400);
      const slice = new TimeSlice();
      const range: TaskEntry[] = [];
      for (let at = from; at < to; at += PREVIEW) {
        for (const entry of entries(scenario, split, at, Math.min(to, at + PREVIEW))) {
          if (with_family) entry.family = scenario.catalog.familyAt?.(split, entry.index);
          range.push(entry);
        }
        if (slice.isOver) await slice.next();
      }
      return reply.type("application/json; charset=utf-8").send(await encode({ tasks: range }));
    },
  );
};
