import { describe, expect, test } from "vitest";
import { taskDigest } from "../../src/check/digest.js";
import { compareFrozen } from "../../src/check/frozen.js";
import { sha256 } from "../../src/files/index.js";
import { builtinNames, loadScenario } from "../../src/scenario/index.js";

/** A hash of level 0's training tasks 0 to 999 as release 0.1.0 made them. People have trained on these. */
const RELEASED_TRAINING = {
  helpdesk: "9992f1773a2d1310f2def8de8fe1b48d81e71ee01243b84d2075cdc992ca37e2",
  insurance: "c0739cca4de0690e96fe26ef65a251d0380b54ecbcd0c4a6a3e043e35d5ef4ec",
  neobank: "65c5e4a0d5a1b4b963bae4bc50ed74c8fd51ece2a58cb442d7f6ae793c97f68d",
  retail: "2fd145fbd4257e4c858306deb95257941254abba919ea88effc04300c798c10f",
  travel: "3e51b9470773782bb7c0888e1423ad52a7a09d5c7b152554e397f0f2c983355d",
};

describe.each(builtinNames())("%s", { timeout: 300_000 }, (name) => {
  test("level 0's training seeds have the requests, states and expectations that were released", async () => {
    const { catalog } = await loadScenario(name);
    const digests = Array.from({ length: 1000 }, (_, seed) => {
      const task = catalog.get(`${name}:train-${seed}`);
      return taskDigest(task, task.expectation);
    });
    expect(sha256(digests.join("\n"))).toBe(RELEASED_TRAINING[name]);
  });

  test("frozen.json holds the splits of every level as they are", async () => {
    const { status } = await compareFrozen(await loadScenario(name));
    expect(status, `Raise the version if it was frozen, then run: afterstate check ${name} --freeze`).toBe("frozen");
  });
});
