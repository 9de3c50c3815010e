- id: cancelling
  code: ORD-10
  title: Cancelling an order or an item
  owner: Order Management
  search: cancel order
  text: |
    Items can be cancelled, with `cancel_items`, only while the order is `processing`. If it is `packed` or `shipped`, turn the request down and tell the customer which of the two it is. Open no ticket or return.

    Goods in the `made_to_order` category have a deadline of their own. {{madeToOrderDays}} Past it, turn that item down and give the last day on which it could have been cancelled. Still cancel the others that the customer named.

    Pay back what you cancel at once, with the reason `cancellation`. If any item stays on the order, we keep the shipping fee: make one payment for each cancelled item, naming the item, starting from its paid price ([[paid-price]]). If no item stays, make a single payment that names no item, starting from the order's total.

    {Cancelling is not free.|Either way, we hold a little back.} {{cancellationPercent}} Before you cancel, have the customer agree to the sum of these payments. See [[payments]].

- id: addresses
  code: ORD-11
  title: Redirecting an order
  owner: Order Management
  search: change delivery address
  text: |
    Once an order has left the picking floor we can't redirect it ourselves. Open a `high` ticket, in `warehouse` if it is `packed` and in `carrier` if it is `shipped`.

    While it is `processing`, it depends on its value. {{redirectLimit}} Above that, open a `normal` ticket in `account_security`.

    Where a ticket is called for, leave the address as it is and charge nothing ([[tickets]]). Otherwise change the address, for a fee with the reason `redirection` ([[fees]]). {{redirectFee}}

    No email goes out, and the address of the account stays as it is.

- id: price-adjustments
  code: ORD-12
  title: Price adjustments
  owner: Merchandising
  search: price order
  text: |
    {When our own price for an item falls soon after someone has bought it, we share the drop with them.|We don't match other shops, but we do soften the blow when our own price falls.} {{priceDays}}

    The difference is the item's paid price ([[paid-price]]) less today's catalogue price of the same variant. Go by the catalogue, not by the price that the customer quotes. {{pricePercent}} Give it as store credit that names the item, with the reason `price_adjustment`, within [[allowance]]. No email goes out.

    Turn the claim down if the item is marked `final_sale` (say that it was a final sale), if it comes too late (give the last day for claiming), or if the paid price is no higher than today's (give the paid price).

- id: late-delivery
  code: ORD-13
  title: Late delivery
  owner: Logistics
  search: delivery order credit
  text: |
    When a customer complains of an order that was delivered after its `promised_by` date, go by our own dates, and pay no heed to the sum that they ask for. There are two remedies, paid separately and naming no item.

    If shipping was `express`, pay back the shipping fee, with the reason `late_delivery` ([[payments]]).

    A longer delay also earns goodwill, whatever the shipping. {{lateDays}} {{goodwillPercent}} {{goodwillCap}} It is store credit with the reason `goodwill`, within [[allowance]].

    Turn the request down only if it comes to nothing at all. Where the delay was too short, give the date of delivery.

- id: missing-parcels
  code: ORD-14
  title: Missing parcels
  owner: Logistics
  search: parcel carrier
  text: |
    {Most overdue parcels do turn up.|An overdue parcel is not always a lost one.} What counts is the last carrier scan in our records. {{lostDays}}

    Until then, pay nothing, replace nothing and send no email. Have it traced with a ticket in `carrier`: `high` for a Plus member, otherwise `normal`. Read [[tickets]] first.

    Once it is lost, ask whether the customer wants a refund or replacements; the choice is theirs. A refund is a single payment of the order's total, naming no item. For replacements, send one for each item that is in stock, and for each that is not, pay back its paid price ([[paid-price]]), naming the item. Payments have the reason `lost_parcel` ([[payments]]). Also close the `carrier` ticket about that order, if one is open.
