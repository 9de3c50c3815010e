import { expect, it } from "vitest";

it('pins what "afterstate" exports', async () => {
  expect(Object.keys(await import("../src/index.js")).sort()).toMatchInlineSnapshot(`
    [
      "ClientError",
      "ConversationClient",
      "Random",
      "ServerClient",
      "ToolClient",
      "ToolError",
      "defineFamily",
      "defineTable",
      "defineTask",
      "defineTool",
      "z",
    ]
  `);
});

it('pins what "afterstate/kit" exports', async () => {
  expect(Object.keys(await import("../src/scenario/kit/index.js")).sort()).toMatchInlineSnapshot(`
    [
      "ASKS",
      "addDays",
      "amountSchema",
      "createTicket",
      "daysBetween",
      "everyPage",
      "inventPerson",
      "notifications",
      "outbox",
      "pageSchema",
      "paginate",
      "policySearch",
      "roundMoney",
      "sendNotification",
      "spokenDate",
      "ticketing",
      "tickets",
      "weekday",
    ]
  `);
});
