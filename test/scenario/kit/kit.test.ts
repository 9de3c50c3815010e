import { join } from "node:path";
import { expect, test } from "vitest";
import { InProcessBackend, toolbox } from "../../../src/backends/index.js";
import * as kit from "../../../src/scenario/kit/index.js";
import { baseSnapshot, clockAt, Random, WHOLE_ROW, WorldState } from "../../../src/world/index.js";
import { scratch } from "../../scratch.js";

function callerOf(tools) {
  const spec = { ...WHOLE_ROW, key: ["id"], generated: true };
  const state = baseSnapshot({ people: spec, tickets: spec, notifications: spec }, { people: [{ id: "P-1" }] });
  const backend = new InProcessBackend(toolbox(tools, clockAt("2026-03-02T09:00:00Z")), new WorldState(state), 1000);
  return (name, args) => {
    const { error, content } = backend.call(name, args);
    return error ?? JSON.parse(content);
  };
}

const people = { name: "people", noun: "person" };

test("date arithmetic is right across months, leap days and daylight saving", () => {
  expect(kit.addDays("2024-02-27T23:00:00Z", 3)).toBe("2024-03-01");
  expect(kit.daysBetween("2026-03-30", "2026-03-28")).toBe(-2);
  expect(kit.weekday("2026-03-01")).toBe(0);
  expect(kit.isoDate("29 March 2026")).toBe("2026-03-29");
  expect([kit.spokenDate("2026-03-02"), kit.spokenDate("2026-12-09", "it")]).toEqual([
    "2 March 2026",
    "9 dicembre 2026",
  ]);
});

test("money rounds half up in whole cents", () => {
  expect([1.005, 0.1 + 0.2, 8.345, 9_999_999.995].map(kit.roundMoney)).toEqual([1.01, 0.3, 8.35, 10_000_000]);
  expect([19.99, 0, 1.001].map((amount) => kit.amountSchema.safeParse(amount).success)).toEqual([true, false, false]);
});

test("everyPage returns the results of all pages, in order", async () => {
  const items = Array.from({ length: 21 }, (_, n) => n);
  const agent = { call: async (_, { page = 1 }) => kit.paginate(items, page) };
  expect(await kit.everyPage(agent, "search", {})).toEqual(items);
  expect(kit.paginate([], 2)).toEqual({ results: [], page: 2, pages: 1, total: 0 });
});

test("an invented person has addresses reserved for fiction", () => {
  const person = kit.inventPerson(new Random("a"), "Ada Example");
  expect(person.email).toMatch(/^ada\.example\d+@example\.(com|net|org)$/);
  expect(person.phone).toMatch(/-555-01\d\d$/);
  expect(kit.titleCase(" aDA  example ")).toBe(person.name);
});

test("policy search finds a section by a word's stem or its title, and names the others", () => {
  const sections = ["Refunds\nMoney goes back to the card.", "Shipping\nParcels leave daily.", "The\nStop words only."];
  const folder = scratch({ "policy.md": `# Policy\r\n${sections.map((text) => `## ${text}\r\n`).join("")}` });
  const call = callerOf([kit.policySearch(join(folder, "policy.md"))]);
  expect(call("search_policy", { query: "how to refund" })).toEqual({
    sections: [{ title: "Refunds", text: "Money goes back to the card." }],
    other_sections: ["Shipping", "The"],
  });
  expect(call("search_policy", { query: "the" }).sections).toMatchObject([{ title: "The" }]);
  expect(call("search_policy", { query: "constructor" }).other_sections).toHaveLength(3);
});

test("a ticket can be opened only for a known person, and is then updated field by field and listed", () => {
  const call = callerOf(kit.ticketing({ requesters: people, queues: { billing: "Money." }, about: "An order." }));
  const ticket = { requester_id: "P-1", queue: "billing", priority: "low", summary: "Help" };
  expect(call("create_ticket", { ...ticket, requester_id: "P-2" })).toBe("execution_error");
  const { id } = call("create_ticket", { ...ticket, about: "" });
  call("update_ticket", { ticket_id: id, priority: "high" });
  expect(call("list_tickets", { requester_id: "P-1" })).toMatchObject([
    { ...ticket, priority: "high", about: null, status: "open" },
  ]);
});

test("a notification sent twice is two rows", () => {
  const call = callerOf(kit.outbox({ recipients: people, templates: { receipt: "A receipt." } }));
  for (const template of ["receipt", "receipt", "other"]) call("send_notification", { recipient_id: "P-1", template });
  expect(call("list_notifications", { recipient_id: "P-1" }).map(({ id }) => id)).toEqual(["NT-0001", "NT-0002"]);
});

test("an expectation gathers its effects by table, and is unchanged when no condition holds", () => {
  const [first, second] = [{ text: "a" }, { text: "b" }];
  const effects = [
    kit.created("notes", first),
    false,
    kit.updated("people", { id: "P-1" }),
    kit.created("notes", second),
  ];
  expect(kit.expecting(...effects)).toEqual({
    created: { notes: [first, second] },
    updated: { people: [{ id: "P-1" }] },
  });
  expect(kit.expecting(false, undefined)).toBe("unchanged");
});

test("a solver takes a fact from the user's answer, and fails on an answer without it", async () => {
  const agent = { ask: async () => "It is order 1042." };
  expect(await kit.askFor(agent, "Which order?", /order (\d+)/)).toBe("1042");
  await expect(kit.askFor(agent, "Which card?", /card (\d+)/)).rejects.toThrow(`doesn't answer "Which card?"`);
});

test("after a timeout, a ticket counts as updated only if it shows the change", async () => {
  const ticket = { id: "TK-1", requester_id: "P-1", priority: "low" };
  const listed = [{ ...ticket, id: "TK-2", priority: "high" }, ticket];
  const agent = { call: async (tool, _, lookup) => (tool === "list_tickets" ? listed : lookup()) };
  expect(await kit.updateTicket(agent, ticket, { priority: "high" })).toBeUndefined();
  expect(await kit.updateTicket(agent, ticket, { priority: "low" })).toBe(ticket);
});
