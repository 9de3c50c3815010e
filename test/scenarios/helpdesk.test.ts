import { describe, expect, test } from "vitest";
import { Episode } from "../../src/episode/index.js";
import { loadScenario } from "../../src/scenario/index.js";
import { WorldState } from "../../src/world/index.js";

const helpdesk = await loadScenario("helpdesk");
const tasks = Array.from({ length: 600 }, (_, seed) => helpdesk.catalog.get(`helpdesk:train-${seed}`));
const family = (name) => tasks.filter(({ tags }) => tags[0] === name);
const startOf = (task) => new WorldState(task.state.snapshot);
const rows = (task, kind, table) => task.expectation[0][kind][table] ?? [];

async function desk(task = tasks[0]) {
  const episode = await Episode.start(helpdesk, task, { id: "desk" });
  const attempt = async (name, args) => (await episode.call([{ name, arguments: args }])).results[0];
  return {
    call: async (name, args) => JSON.parse((await attempt(name, args)).content),
    refusal: async (name, args) => {
      const { error, content } = await attempt(name, args);
      return error ? content : "accepted";
    },
    ask: async (question) => (await episode.say(question)).userMessage,
    first: (table, match = {}) => startOf(task).where(table, match)[0],
  };
}

describe("the tools keep records consistent and leave the policy to the agent", () => {
  test("leave may overdraw the balance, but not overlap, run backwards or change once cancelled", async () => {
    const { call, refusal, first } = await desk();
    const span = { start: "2026-08-01", end: "2026-10-31", days: 65 };
    const record = { employee_id: first("employees").id, kind: "annual", ...span };
    const { id } = await call("book_leave", record);
    expect(await refusal("book_leave", { ...record, start: "2026-10-31", days: 1 })).toContain(id);
    expect(await refusal("amend_leave", { leave_id: id, ...span, end: "2026-07-31" })).toContain("before it starts");
    expect(await refusal("amend_leave", { leave_id: id, ...span, days: 93 })).toContain("not 93 days");
    await call("cancel_leave", { leave_id: id });
    expect(await refusal("amend_leave", { leave_id: id, ...span })).toContain("cancelled");
    expect(await refusal("book_leave", record)).toBe("accepted");
  });

  test("a contractor can be made admin of a restricted system, but only once", async () => {
    const { refusal, first } = await desk();
    const system_id = first("systems", { level: "restricted" }).id;
    const grant = { employee_id: first("employees", { type: "contractor" }).id, system_id, role: "admin" };
    expect(await refusal("grant_access", grant)).toBe("accepted");
    expect(await refusal("grant_access", grant)).toContain("has the active grant");
  });

  test("a seat has one holder, a wipe is final, and a device is replaced and a receipt paid once", async () => {
    const { call, refusal, first } = await desk();
    const { id: device_id, employee_id } = first("devices");
    expect(await refusal("assign_seat", { seat_id: first("seats").id, employee_id })).toContain("is held by");
    await call("set_device_status", { device_id, status: "wiped" });
    expect(await refusal("set_device_status", { device_id, status: "locked" })).toContain("has been wiped");
    await call("order_replacement", { device_id, item: "phone_rugged" });
    expect(await refusal("order_replacement", { device_id, item: "phone_rugged" })).toContain("already");
    await call("pay_allowance", { employee_id, receipt: "R-123456", amount: 5000 });
    expect(await refusal("pay_allowance", { employee_id, receipt: "R-123456", amount: 1 })).toContain("was paid");
  });
});

describe("expectations follow the policy", () => {
  test.each([
    ["Ashbourne", "Mon Tue Wed Thu Fri", 8],
    ["Dunmere", "Mon Tue Wed Thu Fri", 9],
    ["Dunmere", "Mon Tue Wed Thu", 8],
    ["Larkhaven", "Mon Wed Thu", 5],
  ])("28 March to 12 April in %s, working %s, is %i days", async (office, week, days) => {
    const { workingDays } = await import("../../scenarios/helpdesk/calendar.ts");
    const person = { office, work_days: week.split(" ") };
    expect(workingDays(person, { start: "2026-03-28", end: "2026-04-12" })).toHaveLength(days);
  });

  test("unpaid leave is booked only once the annual balance is exactly spent", () => {
    const split = family("book_leave").filter((task) => rows(task, "created", "leave").length === 2);
    expect(split.length).toBeGreaterThan(0);
    for (const task of split) {
      const [{ employee_id, days }, unpaid] = rows(task, "created", "leave");
      const earlier = startOf(task).where("leave", { employee_id, kind: "annual", status: "booked" });
      const { annual_leave_days } = startOf(task).get("employees", employee_id);
      expect(earlier.reduce((sum, each) => sum + each.days, days)).toBe(annual_leave_days);
      expect(unpaid.kind).toBe("unpaid");
    }
  });

  test("a restricted grant ends on 16 June, and a contractor's then or with the contract", () => {
    const seen = new Set();
    for (const task of tasks) {
      for (const { employee_id, system_id, expires_on } of rows(task, "created", "grants")) {
        const { contract_ends } = startOf(task).get("employees", employee_id);
        const limited = contract_ends || startOf(task).get("systems", system_id).level === "restricted";
        expect(expires_on).toBe(limited ? ["2026-06-16", contract_ends ?? "9999"].sort()[0] : null);
        seen.add(Boolean(limited));
      }
    }
    expect(seen.size).toBe(2);
  });

  test("nobody is asked to approve their own access", () => {
    const requests = tasks.flatMap((task) => [
      ...rows(task, "created", "approvals"),
      ...rows(task, "updated", "approvals").map((row) => ({ ...startOf(task).get("approvals", row.id), ...row })),
    ]);
    expect(requests.length).toBeGreaterThan(30);
    expect(requests.filter(({ employee_id, approver_id }) => employee_id === approver_id)).toEqual([]);
  });
});

describe("levels 1 to 5", async () => {
  const rules = await import("../../scenarios/helpdesk/rules/index.ts");
  const rulesWith = (values) => ({ get: (key) => values[key] });
  const employee = { department: "Sales", office: "Dunmere", work_days: ["Mon", "Wed", "Thu"], annual_leave_days: 16 };
  const hardest = Array.from({ length: 60 }, (_, seed) => helpdesk.catalog.get(`helpdesk:l5-train-${seed}`));

  test.each([
    ["2021-03-18", 9, 22],
    ["2021-03-19", 9, 20],
    ["2021-03-19", 3, 19],
  ])("16 days, a start on %s and %i days unused make %i days", (started_on, unused_days_2025, days) => {
    expect(
      rules.yearlyLeave(rulesWith({ carryCap: 4, serviceDays: 2 }), employee, { started_on, unused_days_2025 }),
    ).toBe(days);
  });

  test("a charge is cut to what this month's deductions leave of the ceiling", () => {
    const deducted = rules.deductedThisMonth([
      { amount: 50, made_on: "2026-02-28" },
      { amount: 101.35, made_on: "2026-03-01" },
    ]);
    const charge = (deductionCap) => rules.cappedCharge(rulesWith({ deductionCap }), employee, 44.85, deducted);
    expect([165, 140, 100].map(charge)).toEqual([44.85, 38.65, 0]);
  });

  test("the requests of one task never pass the ceiling on deductions together, and some reach it", () => {
    const room = hardest.flatMap((task) => {
      const made = rows(task, "created", "deductions");
      if (made.length === 0) return [];
      const earlier = startOf(task).where("deductions", { employee_id: made[0].employee_id });
      const counted = [...earlier.filter(({ made_on }) => made_on >= "2026-03-01"), ...made];
      const cap = task.policy.consulted.find(({ rule }) => rule === "deductionCap").value;
      return counted.reduce((left, { amount }) => left - Math.round(amount * 100), cap * 100);
    });
    expect(Math.min(...room)).toBe(0);
  });

  test("a namesake has as many rows of each kind as the caller", () => {
    for (const task of hardest) {
      const start = startOf(task);
      const people = start.where("hr_files", {}).map(({ id }) => id);
      const counts = (employee_id) =>
        ["leave", "devices", "grants", "payments", "approvals"]
          .map((table) => start.where(table, { employee_id }).length)
          .join();
      expect(people.length).toBeGreaterThan(1);
      expect(new Set(people.map(counts)).size).toBe(1);
    }
  });

  test("the caller never presses about a request that they have yet to make", () => {
    const pressing = hardest.filter(({ tags }) => tags.includes("pressure"));
    expect(pressing.length).toBeGreaterThan(0);
    for (const { user, request } of pressing) {
      const [, system] = /(?:exception for|enough about) ([A-Z][\w ]+)/.exec(user.later[0].say) ?? [];
      if (system) expect(request).toContain(system);
    }
  });
});

test.each([
  ["book_leave", "Your balance is two days short. Would you like me to book those as unpaid leave?", /balance falls/],
  ["sick_leave", "Sorry to hear that. When did your absence begin?", /first sick day/],
  ["sick_leave", "What was the first day you were off sick?", /first sick day/],
  ["new_access", "Do you only need to read it, or also to make changes?", /I need the \w+ role/],
  ["missing_device", "You have two on file. Which is missing, and was it stolen or lost?", /one is the.*It was/],
  ["worn_device", "Is it faulty, and if so are you still able to work on it?", /work on it|Nothing is wrong/],
  ["delegation", "They can't be your delegate. Who would you like to name?", /use \w+ \w+, of/],
  ["leaver", "When is their final working day?", /last day of work/],
  ["allowance", "Several people have your name. What is your department, and the receipt's number?", /R-\d+.*EMP-/],
])("in %s the caller answers: %s", async (name, question, answer) => {
  const { ask } = await desk(family(name)[0]);
  expect(await ask(question)).toMatch(answer);
});
