// Ready-made tools for handing work to other teams as tickets, and a solver's calls of them.
import { z } from "zod";
import type { Tool } from "../../../backends/index.js";
import type { TableRef } from "../../../world/index.js";
import { defineTable } from "../../define/table.js";
import { defineTool } from "../../define/tool.js";
import type { SolverAgent } from "../../solver.js";
import { rowWith } from "../task-helpers.js";

const priority = z.enum(["low", "normal", "high", "urgent"]);
const status = z.enum(["open", "pending", "closed"]);

const ticketSchema = z.object({
  id: z.string(),
  requester_id: z.string(),
  queue: z.string(),
  about: z.string().nullable(),
  priority,
  status,
  summary: z.string(),
  created_at: z.string(),
});

/** A row of the `tickets` table. */
export type Ticket = Readonly<z.output<typeof ticketSchema>>;

/**
 * The table that the `ticketing` tools write to. Declare it under `tables` in scenario.yaml as
 * `tickets: { key: id, generated: true, ignore: [summary, created_at] }`.
 */
export const tickets = defineTable("tickets", ticketSchema, { idPrefix: "TK", noun: "ticket" });

export interface TicketingOptions {
  /** The table of the people for whom tickets can be opened. */
  readonly requesters: TableRef<object>;
  /** Maps each queue's name to a description of what it is for, which the agent sees. */
  readonly queues: Readonly<Record<string, string>>;
  /** Tells the agent what to put in a ticket's `about` field, such as "The id of the order that it concerns." */
  readonly about: string;
}

/** Makes the tools `list_tickets`, `create_ticket` and `update_ticket`, which work on the `tickets` table. */
export function ticketing({ requesters, queues, about }: TicketingOptions): Tool[] {
  const purposes = Object.entries(queues).map(([name, purpose]) => `${name}: ${purpose}`);
  const queue = z.enum(Object.keys(queues)).describe(purposes.join(" "));
  const requester_id = z.string().describe(`The id of the ${requesters.noun ?? "person"} that the ticket is for.`);
  const summary = z.string().min(1).max(2000).describe("Free text for whoever takes the ticket.");
  return [
    defineTool({
      name: "list_tickets",
      description: "List a person's tickets, open and closed.",
      input: z.object({ requester_id }),
      readOnly: true,
      run({ requester_id }, { world }) {
        world.table(requesters).require(requester_id);
        return world.table(tickets).where({ requester_id });
      },
    }),
    defineTool({
      name: "create_ticket",
      description: "Open a new ticket for another team.",
      input: z.object({
        requester_id,
        queue,
        about: z.string().max(100).optional().describe(about),
        priority,
        summary,
      }),
      run(input, { world, clock }) {
        world.table(requesters).require(input.requester_id);
        return world
          .table(tickets)
          .create({ ...input, about: input.about || null, status: "open", created_at: clock.now });
      },
    }),
    defineTool({
      name: "update_ticket",
      description: "Change a ticket's queue, priority, status or summary. Fields that are left out stay as they are.",
      input: z.object({
        ticket_id: z.string(),
        queue: queue.optional(),
        priority: priority.optional(),
        status: status.optional(),
        summary: summary.optional(),
      }),
      run: ({ ticket_id, ...changes }, { world }) => world.table(tickets).update(ticket_id, changes),
    }),
  ];
}

/** For solvers: lists a person's tickets, both open and closed. */
export function listTickets(agent: SolverAgent, requester_id: string): Promise<Ticket[]> {
  return agent.call("list_tickets", { requester_id });
}

type NewTicket = Pick<Ticket, "requester_id" | "queue" | "priority" | "summary"> & { readonly about?: string };

/** For solvers: opens a ticket exactly once, even if the call times out. */
export function createTicket(agent: SolverAgent, ticket: NewTicket): Promise<Ticket> {
  return agent.call("create_ticket", ticket, async () => {
    const all = await listTickets(agent, ticket.requester_id);
    return all.find(
      (each) => each.queue === ticket.queue && each.summary === ticket.summary && each.about === (ticket.about ?? null),
    );
  });
}

type TicketChanges = Partial<Pick<Ticket, "queue" | "priority" | "status" | "summary">>;

/** For solvers: changes a ticket, and after a timeout checks whether the change went through before retrying. */
export function updateTicket(
  agent: SolverAgent,
  { id, requester_id }: Ticket,
  changes: TicketChanges,
): Promise<Ticket> {
  return agent.call("update_ticket", { ticket_id: id, ...changes }, async () =>
    rowWith(await listTickets(agent, requester_id), { id, ...changes }),
  );
}
