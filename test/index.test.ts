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
      "isExactNumber",
      "numberFrom",
      "parseJson",
      "stringifyJson",
      "z",
    ]
  `);
});

it('pins what "afterstate/kit" exports', async () => {
  expect(Object.keys(await import("../src/scenario/kit/index.js")).sort()).toMatchInlineSnapshot(`
    [
      "ASKS",
      "LEVELS",
      "SolverSteps",
      "TaskBuilder",
      "addDays",
      "amountSchema",
      "askFor",
      "composeFamilies",
      "createTicket",
      "created",
      "daysBetween",
      "definePolicy",
      "defineRequest",
      "defineRule",
      "documentTools",
      "dollars",
      "everyPage",
      "expecting",
      "inventPerson",
      "isoDate",
      "listTickets",
      "notifications",
      "outbox",
      "pageSchema",
      "paginate",
      "phrases",
      "policySearch",
      "roundMoney",
      "rowWith",
      "sendNotification",
      "spokenDate",
      "ticketing",
      "tickets",
      "titleCase",
      "updateTicket",
      "updated",
      "weekday",
    ]
  `);
});
