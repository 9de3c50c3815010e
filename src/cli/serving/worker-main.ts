// The entry of each process that `serve --workers` starts.
import { runWorker } from "../../process/index.js";
import { recordingManifest } from "../../runs/index.js";
import { episodeLimits, joinWorkers, openLog, type ServerContract } from "../../server/index.js";
import { stringifyJson } from "../../world/index.js";
import { readConfigFromText } from "../config.js";
import { startServer } from "./in-process.js";
import type { ServeCommand } from "./serve-settings.js";

await runWorker<ServerContract<ServeCommand>>(async ({ command, ...setup }, pool) => {
  const { flags, configText, logLevel, record, limits } = command;
  const workers = { ...pool, ...setup };
  const { log, writer } = openLog(logLevel);
  const logging = { log: log.child({ worker: pool.number }), writer };
  const config = readConfigFromText(flags.config, configText);
  return startServer({ command, config, logging, workers }, async ({ server, scenarios, actors, sampleUid, close }) => {
    const manifest = record && stringifyJson(await recordingManifest(scenarios, actors, episodeLimits(limits)));
    await joinWorkers(server, scenarios, workers);
    const listed = scenarios.map(({ name, hash, source }) => ({ name, hash, source }));
    return { facts: { scenarios: listed, sampleUid, manifest }, close: () => close().then(() => writer.close()) };
  }).catch(async (error: unknown) => {
    await writer.close();
    throw error;
  });
});
