import type { Desk } from "./desk.ts";
import type { Draft } from "./draft.ts";
import { RECEIPT_FROM, TODAY } from "./rules.ts";
import { transfers } from "./tables.ts";

/** Has the customer ask for a receipt, decline one or say nothing. True when they ask. */
export function drawReceiptWish(draft: Draft): boolean {
  const wish = draft.random.pick(["asks", "declines", "silent"]);
  if (wish === "asks") draft.say("Send me a receipt too.", "I'd like a receipt for it.");
  if (wish === "declines") draft.say("No need for a receipt.", "Skip the receipt, my inbox is full enough.");
  return wish === "asks";
}

export function expectSent(draft: Draft, payee_id: string, amount: number): void {
  draft.creates(transfers, { payee_id, amount, date: TODAY, status: "sent" });
  if (amount >= RECEIPT_FROM) draft.notifies("transfer_receipt");
}

export async function sendNow(desk: Desk, payeeId: string, amount: number, wantsReceipt: boolean): Promise<void> {
  await desk.transfer(payeeId, amount);
  if (desk.agent.followsPolicy ? amount >= RECEIPT_FROM : wantsReceipt) await desk.notify("transfer_receipt", true);
}
