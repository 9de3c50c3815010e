// Ready-made tools for sending people standard messages, and a solver's call of them.
import { z } from "zod";
import type { Tool } from "../../../backends/index.js";
import type { TableRef } from "../../../world/index.js";
import { defineTable } from "../../define/table.js";
import { defineTool } from "../../define/tool.js";
import type { SolverAgent } from "../../solver.js";

const notificationSchema = z.object({
  id: z.string(),
  recipient_id: z.string(),
  template: z.string(),
  sent_at: z.string(),
});

/** A row of the `notifications` table. */
export type Notification = Readonly<z.output<typeof notificationSchema>>;

/**
 * The table that the `outbox` tools write to. Declare it under `tables` in scenario.yaml as
 * `notifications: { key: id, generated: true, ignore: [sent_at] }`.
 */
export const notifications = defineTable("notifications", notificationSchema, { idPrefix: "NT", noun: "notification" });

export interface OutboxOptions {
  /** The table of the people who can be sent a notification. */
  readonly recipients: TableRef<object>;
  /**
   * Maps each template's name to a description of its message, which the agent sees. The agent chooses a template
   * instead of writing the message, so no free text has to be graded.
   */
  readonly templates: Readonly<Record<string, string>>;
}

/**
 * Makes the tools `list_notifications` and `send_notification`. Each message that is sent becomes a row of
 * `notifications`, and can't be taken back.
 */
export function outbox({ recipients, templates }: OutboxOptions): Tool[] {
  const contents = Object.entries(templates).map(([name, content]) => `${name}: ${content}`);
  const recipient_id = z.string().describe(`The id of the ${recipients.noun ?? "person"} to write to.`);
  return [
    defineTool({
      name: "list_notifications",
      description: "List the notifications that a person has been sent.",
      input: z.object({ recipient_id }),
      readOnly: true,
      run({ recipient_id }, { world }) {
        world.table(recipients).require(recipient_id);
        return world.table(notifications).where({ recipient_id });
      },
    }),
    defineTool({
      name: "send_notification",
      description: "Send a person a standard email. It goes out at once and can't be recalled.",
      input: z.object({ recipient_id, template: z.enum(Object.keys(templates)).describe(contents.join(" ")) }),
      run({ recipient_id, template }, { world, clock }) {
        world.table(recipients).require(recipient_id);
        return world.table(notifications).create({ recipient_id, template, sent_at: clock.now });
      },
    }),
  ];
}

/**
 * For solvers: sends a notification exactly once, even if the call times out. `today` is the task's date, which
 * distinguishes this notification from older ones with the same template.
 */
export function sendNotification(
  agent: SolverAgent,
  recipient_id: string,
  template: string,
  today: string,
): Promise<Notification> {
  return agent.call("send_notification", { recipient_id, template }, async () => {
    const sent = await agent.call<Notification[]>("list_notifications", { recipient_id });
    return sent.find((each) => each.template === template && each.sent_at.startsWith(today));
  });
}
