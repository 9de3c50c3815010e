import { expect, test } from "vitest";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";

const scenario = await loadScenario("retail");
const task = scenario.catalog.get("retail:train-1");
const start = () => Episode.start(scenario, task, { id: "limit" });
const QUESTION = "What is your email?";

test("the eleventh question in a row ends the episode, and a remark after the tenth doesn't", async () => {
  const episode = await start();
  for (let asked = 0; asked < 10; asked++) expect((await episode.say(QUESTION)).userMessage).toContain("@");
  expect((await episode.say("One moment, please.")).ending).toBeUndefined();
  expect((await episode.say(QUESTION)).ending).toMatchObject({ finishReason: "user_limit" });
});

test.each(["Thanks for your patience.", "Shall I proceed?", "Lovely weather?", QUESTION, "Done. Have a nice day!"])(
  "%j before each of 13 calls ends nothing",
  async (remark) => {
    const episode = await start();
    for (let step = 0; step < 13; step++) {
      await episode.say(remark);
      await episode.call([{ name: episode.opening.tools[0].name, arguments: {} }]);
    }
    expect(episode.status).toBe("active");
    await episode.say("All done.");
    expect((await episode.say("Goodbye!")).ending).toMatchObject({ finishReason: "user_done" });
  },
);
