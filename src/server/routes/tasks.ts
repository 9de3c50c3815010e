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
  type NamedCatalog,
  resolveSplit,
  type Scenario,
  SPLITS,
  tasksInScope,
  uidsOf,
} from "../../scenario/index.js";
import { describeRoute, type Routes } from "../context.js";
import { invalidRequest, parseRequest } from "../request-error.js";
import { encodeJson } from "../transport/encode.js";

/**
 * How many tasks of an endless split `/tasks` lists, and how many `/task_range` lists between checks of its time slice.
 */
const PAGE_TASKS = 1000;
const MAX_RANGE_TASKS = 100_000;

function taskEntries(scenario: NamedCatalog, split: CatalogSplit, start: number, stop: number): TaskEntry[] {
  return uidsOf(scenario, split, start, stop).map((id, offset) => ({ id, split, index: start + offset }));
}

/**
 * OpenEnv's task API. It shows only a task's UID and, on request, its family, since even tags can give the answer away.
 */
export const taskRoutes: Routes = (app, { mount, baseUrlOf }) => {
  const params = {
    env: z.string().meta({ description: "The name that /list_environments returns.", examples: ["travel"] }),
  };
  const docs = (summary: string, reply: z.ZodType, body?: z.ZodType) =>
    describeRoute(mount, { summary, reply, body, params });
  const tasks = z.array(taskEntrySchema);
  const defaultOf = (request: FastifyRequest): Scenario => baseUrlOf(request).scenarios[0] as Scenario;

  const scenarioOf = (request: FastifyRequest): Scenario => {
    const scenario = defaultOf(request);
    const { env } = request.params as { env: string };
    if (env === scenario.name) return scenario;
    throw invalidRequest(`The environment at this base URL is "${scenario.name}", not ${quote(env)}.`, 404);
  };

  const readSplitRequest = <Body extends z.output<typeof splitBodySchema>>(
    request: FastifyRequest,
    schema: z.ZodType<Body>,
  ) => {
    const whole = scenarioOf(request);
    const body = parseRequest(schema, request.body ?? {});
    const scenario = tasksInScope(whole, scopeOf(body));
    const split = resolveSplit(scenario, body.split);
    return { ...body, scenario, split, size: scenario.catalog.size(split) };
  };

  app.get(
    "/list_environments",
    describeRoute(mount, {
      summary: "List the environments at this base URL, of which there is always one",
      reply: z.array(z.string()),
    }),
    (request) => [defaultOf(request).name],
  );

  app.get(
    "/:env/splits",
    docs("List the splits", z.array(z.strictObject({ name: z.string(), type: z.enum(SPLITS) }))),
    (request) => scenarioOf(request).catalog.splits.map((name) => ({ name, type: name === "base" ? "test" : name })),
  );

  app.get(
    "/:env/levels",
    docs("List the levels, each with its splits and families", z.array(levelEntrySchema)),
    (request) => {
      const scenario = scenarioOf(request);
      return levelsOf(scenario).map((level): LevelEntry => {
        const { splits } = tasksInScope(scenario, { level }).catalog;
        return { level, splits, families: familiesOf(scenario, level) };
      });
    },
  );

  const taskList = z.strictObject({ tasks, env_name: z.string() });
  app.post(
    "/:env/tasks",
    docs("List a split's tasks, or the first 1,000 of an endless split", taskList, splitBodySchema),
    (request) => {
      const { scenario, split, size } = readSplitRequest(request, splitBodySchema);
      return {
        tasks: taskEntries(scenario, split, 0, scenario.catalog.endless(split) ? PAGE_TASKS : size),
        env_name: scenario.name,
      };
    },
  );

  app.post(
    "/:env/num_tasks",
    docs("Count a split's tasks", z.strictObject({ num_tasks: z.int() }), splitBodySchema),
    (request) => ({
      num_tasks: readSplitRequest(request, splitBodySchema).size,
    }),
  );

  app.post(
    "/:env/task",
    docs("Get one task by its index", z.strictObject({ task: taskEntrySchema }), taskBodySchema),
    (request) => {
      const { scenario, split, index } = readSplitRequest(request, taskBodySchema);
      checkIndex(scenario, split, index);
      return { task: taskEntries(scenario, split, index, index + 1)[0] };
    },
  );

  app.post(
    "/:env/task_range",
    docs(
      "List the tasks from start to stop, which work as in a Python slice",
      z.strictObject({ tasks }),
      taskRangeBodySchema,
    ),
    async (request, reply) => {
      const { scenario, split, size, start, stop, with_family } = readSplitRequest(request, taskRangeBodySchema);
      const sliceIndex = (bound: number): number => (bound < 0 ? Math.max(0, size + bound) : Math.min(size, bound));
      const [from, to] = [sliceIndex(start ?? 0), sliceIndex(stop ?? size)];
      if (to - from > MAX_RANGE_TASKS)
        throw invalidRequest(`A range holds at most ${MAX_RANGE_TASKS} tasks. Ask for it in parts.`, 400);
      const slice = new TimeSlice();
      const range: TaskEntry[] = [];
      for (let at = from; at < to; at += PAGE_TASKS) {
        for (const entry of taskEntries(scenario, split, at, Math.min(to, at + PAGE_TASKS))) {
          if (with_family) entry.family = scenario.catalog.familyAt?.(split, entry.index);
          range.push(entry);
        }
        if (slice.isOver) await slice.next();
      }
      return reply.type("application/json; charset=utf-8").send(await encodeJson({ tasks: range }));
    },
  );
};
