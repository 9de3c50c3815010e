import { z } from "zod";
import { warmUpReading } from "../actors/index.js";
import { InputError } from "../errors/index.js";
import {
  type ActorOptions,
  actorsOf,
  emitWarning,
  listOption,
  modelCreator,
  openScenarioChoices,
  parseOption,
  refuseUnknownOptions,
  type ScenarioChoice,
  type Warn,
} from "../eval/index.js";
import { openRecorder, type Recorder, saveSources } from "../runs/index.js";
import { builtinNames } from "../scenario/index.js";
import {
  type Server as BuiltServer,
  buildServer,
  episodeLimits,
  limitsSchema,
  listen,
  openLog,
  serveSectionSchema,
} from "../server/index.js";
import type { Limits } from "../server/settings/index.js";

const settingsSchema = serveSectionSchema
  .pick({
    host: true,
    port: true,
    record: true,
    allow_anonymous: true,
    allowed_hosts: true,
    allowed_origins: true,
    log_level: true,
  })
  .extend({ token: z.string().min(1).optional(), admin_token: z.string().min(1).optional() });

/**
 * The top-level keys of a config file and those of its `serve` section in one object. No environment variable is read
 * for them.
 */
export interface ServerOptions extends z.input<typeof settingsSchema>, ActorOptions {
  /** The first is the default. Default: every built-in one. */
  readonly scenarios?: readonly ScenarioChoice[] | undefined;
  readonly limits?: Partial<Limits> | undefined;
  /** Default: `process.emitWarning`. */
  readonly onWarning?: Warn | undefined;
}

export interface Server {
  /** Starts listening, by default on a free port of 127.0.0.1, and returns the URL. */
  listen(): Promise<string>;
  /** Drops every session, and closes the scenarios that were given by name. May be called twice. */
  close(): Promise<void>;
}

export async function createServer(options: ServerOptions = {}): Promise<Server> {
  const {
    scenarios: choices = builtinNames(),
    user,
    judge,
    limits: limitOptions = {},
    onWarning = emitWarning,
    ...rest
  } = options;
  refuseUnknownOptions(options, [
    ...Object.keys(settingsSchema.shape),
    "scenarios",
    "user",
    "judge",
    "limits",
    "onWarning",
  ]);
  const settings = parseOption("createServer", settingsSchema, rest);
  const { host = "127.0.0.1", port = 0, record, log_level = "silent" } = settings;
  const access = {
    host,
    token: settings.token,
    adminToken: settings.admin_token,
    allowAnonymous: settings.allow_anonymous,
    allowedHosts: settings.allowed_hosts,
    allowedOrigins: settings.allowed_origins,
  };
  const limits = parseOption("limits", limitsSchema, limitOptions);
  const actors = actorsOf({ user, judge }, modelCreator(onWarning));
  if (listOption("scenarios", choices).length === 0) {
    throw new InputError("no_scenario", 'Name a scenario, or leave "scenarios" out for the built-in ones.');
  }
  const opened = await openScenarioChoices(choices);
  const { scenarios } = opened;
  const logging = log_level === "silent" ? undefined : openLog(log_level);
  let recorder: Recorder | undefined;
  let built: BuiltServer | undefined;
  async function close(): Promise<void> {
    await built?.app.close();
    recorder?.close();
    await opened.close();
    await logging?.writer.close();
  }
  try {
    if (record) {
      recorder = await openRecorder(record, scenarios, actors, episodeLimits(limits));
      saveSources(record, scenarios);
    }
    const lostLogLines = (): number => logging?.writer.lostLines ?? 0;
    built = await buildServer({ scenarios, actors, limits, access, recorder, log: logging?.log, lostLogLines });
  } catch (error) {
    await close();
    throw error;
  }
  warmUpReading();
  const { app } = built;
  let listening: Promise<string> | undefined;
  let closing: Promise<void> | undefined;
  return {
    listen() {
      listening ??= listen(app, host, port);
      return listening;
    },
    close() {
      closing ??= close();
      return closing;
    },
  };
}
