// tau2-bench as a `Benchmark`. Everything but its settings is loaded on first use.
import type { Benchmark } from "../benchmark.js";
import { optionsOf, SETTINGS, TAU2 } from "./settings.js";

/** OpenAI's reasoning models refuse a temperature, so the benchmark's client leaves it out for them. */
const TAKES_NO_TEMPERATURE = /(^|\/)(o\d|gpt-5)/;

export const tau2: Benchmark<typeof SETTINGS> = {
  name: TAU2,
  title: "tau2-bench",
  settings: SETTINGS,
  withModelDefaults(entry) {
    const { temperature, top_p, reasoning_effort, extra_body, model, priced_as = model } = entry;
    const chosen = temperature ?? top_p ?? reasoning_effort ?? extra_body?.temperature ?? extra_body?.thinking;
    return chosen !== undefined || TAKES_NO_TEMPERATURE.test(priced_as) ? entry : { ...entry, temperature: 0 };
  },
  async open(settings) {
    const options = optionsOf(settings);
    return (await import("./scenario.js")).openTau2(options);
  },
  exporter: {
    description: "one domain's results file",
    usesInstallation: true,
    load: async (settings) => (await import("./results/export.js")).resultsFormat(settings),
  },
  importer: {
    description: "turn tau2-bench's results files into a run, with findings",
    read: async (files, settings) => (await import("./results/import.js")).importResults(files, settings),
  },
};
