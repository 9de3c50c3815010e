import { expect, test } from "vitest";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";

const retail = await loadScenario("retail");

test("a fact about a later request is told only once that request is made, and then like any other", async () => {
  const facts = [
    { ask: ["receipt"], say: "The receipt for the desk is R-1." },
    { ask: ["receipt"], say: "The receipt for the course is R-2.", waits: true },
  ];
  const task = retail.catalog.get("retail:l4-train-0");
  const user = { ...task.user, facts, offers: [], later: [{ say: "I also took a course." }] };
  const episode = await Episode.start(retail, { ...task, user }, { id: "waits" });
  const ask = async (message) => (await episode.say(message)).userMessage;
  expect(await ask("What is the receipt number?")).toBe(facts[0].say);
  expect(await ask("Could you tell me more?")).not.toContain("R-2");
  expect(await ask("That is done. Is there anything else I can help with?")).toContain("took a course");
  expect(await ask("What is the receipt number?")).toContain("R-2");
});
