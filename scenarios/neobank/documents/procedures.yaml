- id: replacing
  code: CRD-10
  title: Cancelling and replacing a card
  owner: Card Services
  search: replacement card
  text: |
    {Ask what happened to the card, as customers seldom say.|Always ask what became of the card.} The reason for closing it is `stolen` if someone took it, `damaged` if the customer has it but it is broken, and otherwise `lost`. Once they have agreed, close it, order the replacement and send `card_ordered`. Delivery is `standard` unless they ask for `express`.

    The order's fee has two parts. The first is the card. It is free when the old one was stolen or compromised, or when the customer has never had a card order. Otherwise look at their orders: any order counts, whatever its reason or fee, including one for an earlier request in this conversation. {{freeAfterDays}} {{cardFee}}

    The second part is delivery. Standard is free for everyone, and express is always free on the premier plan. On the other plans it is charged, even for a stolen card. {{expressFee}}

    The sum is subject to the ceiling in [[fees]].

- id: limits
  code: CRD-11
  title: Raising a card's spending limit
  owner: Risk
  search: card daily spending limit
  text: |
    Two things hold a daily spending limit down. The first is the card maximum. With full ID, it is the base limit on the standard plan, twice that on plus and four times on premier. With basic ID it is a flat figure, with no multiple. {{spendingLimit}} {{basicSpending}}

    The second is the combined ceiling, which is the card maximum plus a margin. The spending limits of all the customer's cards that are not closed may not add up to more. {{cardMargin}} A card that an earlier request in this conversation closes no longer counts, one that a later request closes still does, and a replacement on order doesn't count yet.

    Set the limit that is asked for, or the most that both allow. Never lower this card or another to make things fit. If the limit can't go up at all, tell the customer their combined ceiling.

    Send `id_upgrade` whenever a customer with basic ID wants a limit above their card maximum, whatever you were able to set. No other notification goes out.

- id: disputes
  code: DSP-20
  title: Rules for every dispute
  owner: Disputes
  search: dispute
  text: |
    Each charge is a case of its own. Where a request covers several, take the oldest first. Two checks come before anything else.

    A charge that is `pending` can't be disputed yet. Do nothing about it, and tell the customer that it is still "pending", the word that they will see in the app.

    A charge can also be too old. {{disputeDays}} For an older one, open no dispute, and give no credit, fee or notification for it. Open a `disputes` ticket about the transaction's id instead. {{latePriority}}

    Otherwise follow [[unauthorized]], [[duplicates]] or [[merchants]]. Whenever you open a dispute, send `dispute_opened` and see [[provisional]].

    Larger disputes are also reviewed. What counts is the amount disputed, not the charge or the credit. {{reviewFrom}} {{reviewQueue}} Ask for the review with a ticket of priority `normal` about the transaction's id, one for each such dispute. It doesn't hold up the credit.

- id: unauthorized
  code: DSP-21
  title: Unauthorized charges
  owner: Fraud
  search: unauthorized charge
  text: |
    When a customer did not make a charge, someone has their card's details, even if the card is still in their wallet. With their agreement, close the card that was charged as `compromised`, order a replacement by standard delivery, which is free, and send `card_ordered`. Do this even if no charge can be disputed, and leave their other cards alone.

    {Thieves rarely stop at one purchase, so look|Look} for every charge from that merchant. Dispute each in full with the reason `unauthorized`, as far as [[disputes]] allows. There is no fee.

- id: duplicates
  code: DSP-22
  title: Duplicate charges
  owner: Disputes
  search: duplicate charge
  text: |
    When one purchase was charged twice, dispute the later of the two charges with the reason `duplicate`. Shops often put it partly right without telling anyone, so take off whatever the merchant has refunded on either charge. The customer need not contact the merchant, there is no fee, and the card stays as it is. [[disputes]] applies.

- id: merchants
  code: DSP-23
  title: "Problems with a merchant: goods not received, wrong amount"
  owner: Disputes
  search: merchant dispute
  text: |
    The checks in [[disputes]] come first. Then ask whether the customer has contacted the merchant about the problem, and on what date they first did. {{merchantDays}} We can open a dispute from the day after that time runs out. Until then, open none: send `contact_merchant`, and tell the customer the first date on which we can. Someone who hasn't contacted the merchant gets the same notification.

    For goods that never came (`not_received`), dispute the charge less any refunds that the merchant has made on that charge. For an overcharge (`wrong_amount`), ask what price was agreed, and take that off as well. A refund on another purchase doesn't count. The card stays as it is.

    These disputes carry a service fee of the kind `dispute_filing`, under [[fees]]. {{filingFee}} It is charged separately, and never taken off the dispute or the credit.

- id: provisional
  code: DSP-24
  title: Provisional credit
  owner: Risk
  search: provisional credit
  text: |
    For each dispute that you open, post a `provisional` credit on the charge, whether or not the customer asks. The exception is a customer with a recent `lost` dispute, who gets none. {{barredDays}}

    Start from the disputed amount: all of it for an unauthorized or duplicate charge, and a share for a problem with a merchant. {{advancePercent}}

    If the charge was not reported promptly, going by its age today, next take off a deduction. {{promptDays}} {{deduction}}

    Then cap what remains, at the base cap on the standard plan, twice that on plus and four times on premier. {{creditCap}}

    Last, cut it to the room that the customer has left. {{creditCeiling}} A provisional credit is outstanding while the dispute on its charge is `open`, so those that you have just posted count, and those on decided disputes don't. If nothing remains, post nothing; the dispute goes ahead all the same.

- id: refunds
  code: FEE-30
  title: Refunding ATM and foreign exchange fees
  owner: Finance
  search: fee refund
  text: |
    On request we refund recent `atm` and `foreign_exchange` fees that have not been refunded before. Plan fees, service fees and card order fees are never refunded. {{refundDays}}

    An ATM fee is refundable in full, and a foreign exchange fee in part. {{exchangePercent}}

    Post one `fee_refund` credit on each fee, out of the allowance in [[allowance]]. As that may run out halfway through a fee, the order matters. {{refundOrder}} A fee's size is what was charged, and of two equal fees the older goes first.

    Send `fees_refunded` if you refunded anything, and `refund_declined` if you refunded nothing. Never send both.

- id: cashback
  code: FEE-31
  title: Claims for missing cashback
  owner: Partnerships
  search: cashback purchase
  text: |
    Cashback from our partner shops (see [[groups]]) {sometimes fails to arrive|is not always picked up by the nightly run}. The desk then pays it by hand, on the purchase that the customer names and no other. {{cashbackDays}} If the claim is too late, tell the customer the last date on which they could have made it.

    What was spent is the purchase less anything that the shop has refunded on it. {{cashbackPercent}}

    Pay it as one `goodwill` credit that carries the purchase's transaction id, out of the allowance in [[allowance]]. This is the only goodwill that the desk posts. No notification goes out, whether you pay or not.

- id: transfers
  code: PAY-40
  title: Sending money
  owner: Payments
  search: transfer payee
  text: |
    If several payees fit the customer's words, ask which account they mean. For someone new see [[payees]], and before a large first payment see [[scams]].

    A customer may send only so much in a day. {{dailyTransfers}} The plus plan adds $1,500 to the base limit, and premier adds $3,000. Every transfer dated today with the status `sent` counts against it. Cancelled and scheduled ones don't.

    A payee with no `sent` transfer on record has never been paid, and a further cap applies. {{firstPayment}}

    Send as much today as both allow, and schedule all the rest as one transfer, to which neither limit applies. {{holdDays}} Business days are Monday to Friday, so one business day after a Friday is the Monday.

    Each payment carries one service fee of the kind `transfer`, on top of its amount. Work it out on the whole payment, however it is split, and charge it today, under [[fees]]. {{transferPercent}} {{minimumFee}}

    Whether to send `transfer_receipt` goes by the transfer that leaves today, never by a scheduled one. {{receiptFrom}}

- id: payees
  code: PAY-41
  title: Adding a payee
  owner: Payments
  search: payee
  text: |
    A payee is known by its account number, not by its name. {People forget whom they have saved, and under what nickname, so look|Look} for the number among the customer's payees before you add one.

    If an active payee has it, use that payee as it is, and send no `payee_added`. If an archived one has it, restore that payee and send `payee_added`. If none has it, add the payee, named exactly as the customer says, and send `payee_added`. Leave other payees alone, even one with the same name and nearly the same number.

- id: scams
  code: PAY-42
  title: Scam checks
  owner: Fraud
  search: scam payee
  text: |
    When a customer wants to pay $1,000 or more to a payee that has never been paid, ask what the payment is for, even if only part could go today. It is a scam when someone told them to move money to keep it safe, when it is for someone whom they know only online and have never met, when it is an investment with a guaranteed return, or when it is a fee to release a prize, a loan or an inheritance.

    For a scam, send and schedule nothing and charge no fee, however much they insist. Archive the payee, and open a `fraud` ticket about the payee's id. {{scamPriority}} Send no notification about it, as the scammer may be reading their mail. Any other payment goes ahead under [[transfers]].

- id: stopping
  code: PAY-43
  title: Stopping, changing or recalling a transfer
  owner: Payments
  search: cancel scheduled transfer
  text: |
    Regular payments look alike, so be sure of the date of the one that is meant.

    A `scheduled` transfer can be cancelled. To change its amount, cancel it and schedule a new one to the same payee for the same date. Either way there is one service fee, of the kind `transfer_change`, and no transfer fee or limit applies to the new one. {{changeFee}}

    A `sent` transfer can't be cancelled, and the desk never credits it back. Look at the customer's tickets: if one about that transfer is still being worked on, give them its reference and do nothing more. Otherwise offer a recall, with a service fee of the kind `recall`. {{recallFee}} If they decline, give them the transfer's reference, so that they can take it up with the payee.

    A recall is a `payments` ticket about the transfer's id. Its priority is `high` if the transfer meets both conditions for a fast recall, and otherwise `normal`. {{recallDays}} {{recallAmount}}

    Both fees come under [[fees]]. No notification goes out in any of these cases.
