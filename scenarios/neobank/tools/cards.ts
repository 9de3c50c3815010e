import { defineTool, type Tool, ToolError, type World, z } from "afterstate";
import { LEVELS, roundMoney } from "afterstate/kit";
import { type Card, cardOrders, cards, closeReason, delivery } from "../tables.ts";
import { listTool } from "./shared.ts";

const card_id = z.string().describe("The card's id, from list_cards.");
const limit = z.int().min(0).max(100_000).optional();

function requireCard(world: World, id: string, ...allowed: Card["status"][]): Card {
  const card = world.table(cards).require(id);
  if (!allowed.includes(card.status)) throw new ToolError(`The card is ${card.status}, not ${allowed.join(" or ")}.`);
  return card;
}

const freezeCard = defineTool({
  name: "freeze_card",
  description: "Freeze an active card on the customer's behalf, until it is unfrozen.",
  input: z.object({ card_id }),
  run({ card_id }, { world }) {
    requireCard(world, card_id, "active");
    return world.table(cards).update(card_id, { status: "frozen", frozen_by: "customer" });
  },
});

const unfreezeCard = defineTool({
  name: "unfreeze_card",
  description: "Make a frozen card active again.",
  input: z.object({ card_id }),
  run({ card_id }, { world }) {
    requireCard(world, card_id, "frozen");
    return world.table(cards).update(card_id, { status: "active", frozen_by: null });
  },
});

const closeCard = defineTool({
  name: "close_card",
  description: "Cancel a card for good. This orders no replacement.",
  input: z.object({ card_id, reason: closeReason }),
  run({ card_id, reason }, { world }) {
    requireCard(world, card_id, "active", "frozen");
    return world.table(cards).update(card_id, { status: "closed", closed_reason: reason, frozen_by: null });
  },
});

const orderReplacement = (fee: z.ZodNumber, levels: readonly number[]): Tool =>
  defineTool({
    name: "order_replacement_card",
    description: "Order a replacement for a closed card, to the address on file, and charge the fee that you give.",
    input: z.object({ card_id, delivery, fee: fee.min(0).max(500).describe("The whole fee in dollars. 0 if free.") }),
    levels,
    run(input, { world, clock }) {
      const { customer_id } = requireCard(world, input.card_id, "closed");
      if (world.table(cardOrders).find({ card_id: input.card_id }))
        throw new ToolError("It has been replaced already.");
      return world.table(cardOrders).create({ customer_id, ...input, ordered_on: clock.today });
    },
  });

const inCents = z.number().refine((fee) => roundMoney(fee) === fee, "Give at most two decimals.");

const setLimits = defineTool({
  name: "set_card_limits",
  description: "Set a card's daily spending or ATM limit, in dollars. A limit that is left out stays as it is.",
  input: z.object({ card_id, spending_limit: limit, atm_limit: limit }),
  run({ card_id, ...limits }, { world }) {
    requireCard(world, card_id, "active", "frozen");
    if ((limits.spending_limit ?? limits.atm_limit) === undefined) throw new ToolError("Give at least one limit.");
    return world.table(cards).update(card_id, limits);
  },
});

export const cardTools = [
  listTool(cards, "List a customer's cards, with their status and daily limits."),
  listTool(cardOrders, "List a customer's orders of replacement cards, latest first.", (order) => order.ordered_on),
  freezeCard,
  unfreezeCard,
  closeCard,
  orderReplacement(z.int(), [0]),
  orderReplacement(inCents, LEVELS),
  setLimits,
];
