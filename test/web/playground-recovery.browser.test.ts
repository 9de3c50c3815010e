import { expect, test } from "vitest";
import { SOON } from "./chromium.js";
import { playground } from "./playground-page.js";

type Playground = Awaited<ReturnType<typeof playground>>;

/** The server carries out the next step, and its reply never arrives. */
const loseNextReply = ({ page }: Playground) =>
  page.route(/\/step$/, (route) => route.fetch().then(() => route.abort()), { times: 1 });

async function afterLostReply(game: Playground, retry: () => Promise<unknown>) {
  await loseNextReply(game);
  await game.press("Call");
  await game.page.getByRole("alert").getByText("The server doesn't answer.").waitFor();
  await retry();
}

test.each<[string, (game: Playground) => Promise<unknown>]>([
  ["a double click", ({ button }) => button("Call").dblclick({ delay: 150 })],
  [
    "Enter pressed twice",
    async ({ page }) => {
      // The clock stands still, so that a slow machine doesn't turn the second press into a call of its own.
      await page.evaluate("performance.now = () => 0");
      for (const _ of [1, 2]) {
        await Promise.all([page.waitForResponse(/\/state$/), page.keyboard.press("Enter")]);
        // The page ignores a press until it has read that response.
        await page.locator("[aria-disabled=false]").first().waitFor();
      }
    },
  ],
  ["Call again after a lost reply", (game) => afterLostReply(game, () => game.press("Call"))],
  ["the retry button after a lost reply", (game) => afterLostReply(game, () => game.press("Send it again"))],
  ["a reload after a lost reply", (game) => afterLostReply(game, () => game.page.reload())],
])("%s books one flight", async (_, book) => {
  const game = await playground();
  const [cheapest] = await game.findFlights();
  await game.fill("book_flight", { flight_id: cheapest });
  await book(game);
  await game.calls.nth(1).waitFor();
  await game.page.locator("[aria-disabled=false]").first().waitFor();
  expect(await game.finish()).toContain("Pass");
  expect(await game.calls.count()).toBe(2);
});

test("the same call can be made again on purpose", async () => {
  const { page, call, calls, findFlights } = await playground();
  await findFlights();
  await call("list_bookings", {});
  await page.evaluate("{ const later = performance.now() + 2000; performance.now = () => later; }");
  await call("list_bookings", {});
  expect(await calls.count()).toBe(3);
});

test("a reload and Back keep the episode, the choice of task and what was typed", async () => {
  const { page, press, choose, call, fill, calls } = await playground();
  await choose("Split", "train");
  await choose("Task", "By seed");
  await page.getByLabel("Seed", { exact: true }).fill("7");
  await press("Start");
  await call("list_bookings", {});
  await fill("book_flight", { flight_id: "FL-half" });
  await page.getByLabel("Your message").fill("Half a sent");
  const leaveAndReturn = async () => {
    await page.getByRole("link", { name: "API" }).click();
    await page.waitForURL(/docs/);
    await page.goBack();
  };
  for (const leave of [() => page.reload(), leaveAndReturn]) {
    await leave();
    expect(await calls.innerText()).toContain("list_bookings");
    const typed = ["Seed", "flight_id"].map((name) => page.getByLabel(name, { exact: true }).inputValue());
    expect(await Promise.all(typed)).toEqual(["7", "FL-half"]);
    expect(await page.getByLabel("Your message").inputValue()).toBe("Half a sent");
  }
  await page.locator("[aria-disabled=false]").first().waitFor();
  expect(await call("book_flight", {})).toContain("FL-half");
});

test("Start asks before it discards work, and then releases the session", async () => {
  const { page, press, calls, findFlights, requests } = await playground();
  await findFlights();
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss().then(() => dialog.message()));
  await press("Start");
  expect(await asked).toContain("Leave travel:t1 unfinished?");
  expect([await calls.count(), requests.filter((each) => each.endsWith("/reset")).length]).toEqual([1, 1]);
  page.once("dialog", (dialog) => dialog.accept());
  const closed = page.waitForResponse(/\/close$/);
  await press("Start");
  expect((await closed).status()).toBe(200);
  await expect.poll(() => calls.count(), SOON).toBe(0);
});

test("an episode that the server has dropped says so, and can be started again", async () => {
  const { page, press, calls, findFlights, context } = await playground();
  await findFlights();
  await context.sessions.closeAll();
  await page.reload();
  expect(await page.getByRole("alert").innerText()).toContain("The server no longer has this episode");
  expect(await calls.count()).toBe(1);
  await press("Start");
  await page.getByRole("region", { name: "Call a tool" }).waitFor();
});

test("Start comes back when the server does", async () => {
  const { page, press, choose, button, panel } = await playground();
  await button("Start").and(page.locator(":enabled")).waitFor();
  await page.context().setOffline(true);
  await choose("Split", "train");
  await page.getByRole("alert").waitFor();
  expect(await button("Start").isDisabled()).toBe(true);
  await page.context().setOffline(false);
  await press("Start");
  await panel("Conversation").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});
