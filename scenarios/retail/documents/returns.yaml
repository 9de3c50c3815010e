- id: returns
  code: RET-20
  title: Opening a return
  owner: Returns Office
  search: open return item
  text: |
    {We take most things back, but not for ever.|Check the dates before anything else.} {{returnDays}} {{plusDays}} The last day counts. After it, turn the item down and tell the customer which day that was.

    Open one return for each item with `create_return`, giving the customer's own reason for that item, and ask if they haven't said: `faulty` if it is broken or doesn't work, `wrong_size` if it doesn't fit, and `changed_mind` for anything else.

    Unless they are faulty, we don't take back items marked `final_sale` (say that it was a final sale), or `personal_care` items whose seal has been opened (ask the customer, and say that the seal is the reason).

    {{openReturns}} Every return with the status `open` counts, exchanges and lapsed ones too, and `list_returns` shows them. Take the items in the order in which the customer named them. When there is no room for one, turn it down and give the limit.

    Send `return_label` if you open any return ([[emails]]). Pay nothing until the item is back. If the item has a return already, see [[open-returns]].

- id: exchanges
  code: RET-21
  title: Exchanges
  owner: Returns Office
  search: exchange size
  text: |
    An exchange is a return whose `exchange_for` is another size or colour of the same product, so all of [[returns]] applies to it.

    Exchange only for a variant that is in stock. If the one that they want is not, ask what they would like instead, and don't choose for them: another variant, or an ordinary return for a refund. That does not count as turning the item down.

    {{exchangeFee}} Charge it with the reason `exchange` ([[fees]]). An ordinary return has no such fee.

- id: open-returns
  code: RET-22
  title: Returns that are already open
  owner: Returns Office
  search: return already open
  text: |
    {Customers often forget that they have started a return.|Before you open a return, look for an earlier one on the same item.} {{returnValidDays}}

    While it is good, it stands even if the return window has closed since. Don't cancel it or open another: give the customer its reference, and send `return_label` again.

    If they ask to send back an item whose return has lapsed, cancel that return. Then treat the request as a new one under [[returns]], which may mean turning it down.

- id: return-refunds
  code: RET-23
  title: Paying for a returned item
  owner: Returns Office
  search: refund return item
  text: |
    When a customer asks for the money for something that they sent back, go by the return on record. If it is still `open`, the warehouse hasn't booked it in: open a `normal` ticket in `warehouse`. If it was received `damaged`, open a `high` ticket in `returns_review`. In both cases pay nothing and send no email ([[tickets]]).

    Otherwise make one payment, naming the item, with the reason `return` ([[payments]]). Start from the item's paid price ([[paid-price]]), less any price adjustment already given on it. A return never earns back shipping. If the return's reason is `faulty`, that is the sum to pay.

    For any other reason, two fees come off. The first is a share of that sum, and applies only when the return's condition is `opened`. {{restockElectronics}} {{restockFurniture}} {{restockAppliances}} Other categories have none.

    The second is for the label, and Plus members never pay it. {{labelFee}}

    If you take off either fee, have the customer agree to the final sum before you pay it.

- id: warranty
  code: RET-24
  title: Warranty claims
  owner: Product Support
  search: warranty claim
  text: |
    After the return window, faults are covered for the product's `warranty_months`, counted from the day of delivery: twelve months from 3 May end on the next 3 May. {{graceDays}} In every case, even if cover has ended, ask the customer what happened when the item failed.

    Turn the claim down if cover has ended (give its last day, the grace period included), or if the item was dropped or had liquid spilled on it (say that accidental damage is not covered).

    Otherwise open a warranty claim, and send no email. The remedy is not the customer's choice. {{replaceBelow}} Go by its price on the order, before any discount. An item that has been repaired under warranty before is replaced too, and everything else is repaired. The warranty team ships any new item, so don't send a replacement yourself.

    A repair, unlike a replacement, has a fee with the reason `repair_collection` ([[fees]]). {{repairFee}} Open no claim for a customer who won't pay it.

    If the customer reports smoke, sparks or a burning smell, also open an `urgent` ticket in `product_safety`, whatever becomes of the claim ([[tickets]]).
