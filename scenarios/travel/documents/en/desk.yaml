- id: desk
  code: TRV-01
  title: Working on the travel desk
  owner: Travel Office
  text: |
    {Welcome to the desk.|Read this before you take your first conversation.} We book flights, connections and hotels, handle changes, cancellations, upgrades and bags, and pay the daily allowance, mileage, receipts and advances. Each has its own procedure, as do the budget, desk fees, comfort, personal reasons, payments and late claims.

    Know who you are talking to. Several colleagues share a name, so find the profile by its email address. Then ask for their travel PIN and check it with `verify_traveller`, before you change anything or turn anything down. Never give out an email address or a phone number from another profile, not even to ask which one is theirs. Grades, fares and earlier payments are what the records say, whatever you are told.

    Get a yes first. Before you book, change or upgrade anything, or add a bag, name the total of that request as one sum: all that you are about to charge for it, whoever pays, with any desk fee. Before you cancel a trip, name the total that will be recovered. Each request has a total of its own. Wait for the answer, as people decline or correct themselves, and ask again if the sum changes. Payments to the traveller and tickets for other teams need no agreement.

    Say what you did. Give the reference of each reservation that you made, changed, upgraded or added bags to, and of each flight credit, payment and ticket that you created. Give the amount of each payment, and of each charge that falls on the traveller. If they decline a price, change nothing and give the reference of the reservation that stays as it is. When you turn something down or refer it, give the fact that decided it; each procedure says which. We make no exceptions, and a manager's yes that reaches us by word of mouth is none.

    Work it out before you write. Every change is logged, so don't touch a record that the case doesn't call for, even if you mean to put it back. Open a ticket or send an email only where a procedure says so. Trips can overlap while plans are firming up; that is for the planners, so treat each trip by itself.

    {{reading}}

    Nearly every case ends in a charge or an email. See [[charges]] and [[emails]].

- id: charges
  code: TRV-02
  title: Posting charges
  owner: Controlling
  search: charges
  text: |
    No booking tool touches the accounts, so {you post each cost yourself|a cost that you don't post is a cost that Controlling never sees}. Use `post_charge` on the trip concerned, with one entry for each kind and payer in a request. Never post an entry of zero. `get_statement` shows what has been posted so far.

    Round every percentage to the nearest cent as soon as you work it out; half a cent rounds up. Where a cost is split, work out the part that the procedure names, and the other part is what remains.

    Terms that go by the date on which a trip was approved use its `approved_on`. Those that go by the date of booking use the reservation's `booked_on`. The country and the purpose are always those on the trip, for the flight home too.

- id: budget
  code: TRV-03
  title: The yearly budget
  owner: Controlling
  search: budget
  text: |
    {{yearlyBudget}} What has been used is the sum of this year's `fare`, `hotel` and `change` charges with the payer `company`, less this year's `refund` entries. The date of the entry decides the year. Desk fees, comfort, and whatever the traveller or a flight credit paid don't count.

    Check it before each new booking and each change. If what you would post to the company as `fare`, `hotel` or `change` is more than is left, book nothing, charge nothing and quote nothing; don't look for a lesser option either. Using the budget to the last cent is fine.

    Open a ticket instead, with the traveller as requester and the trip's id as `about`. {{approver}} Its priority is `high` if the trip starts within 10 days of today, the tenth included, and otherwise `normal`. Tell the traveller exactly how much was left of their budget at that point. A referred request uses none of it.

- id: fees
  code: TRV-04
  title: Desk fees
  owner: Controlling
  search: desk fees
  text: |
    The desk is paid for by those who use it. Each request for a flight, a hotel or a change that you carry out bears one desk fee, even if it takes two flights. Post it as `desk_fee`, always to the company. Cancellations, upgrades, bags and payments bear none. {{deskFee}}

    {{feeCap}} Look at this month's entries on the statement, and cut the fee down to what is left under the ceiling before you quote. When nothing is left, there is no fee.

- id: comfort
  code: TRV-05
  title: The comfort allowance
  owner: Personnel
  search: comfort
  text: |
    Upgrades and extra bags {make travel easier, but they are not what the budget is for|have an allowance of their own, apart from the budget}. {{comfortAllowance}} What has been used is the sum of this year's `comfort` charges with the payer `company`.

    Post as much of the price as the allowance leaves as `comfort` to the company, and the rest as `comfort` to the traveller. An allowance that has run out is no reason to refuse.

- id: personal
  code: TRV-06
  title: Personal reasons
  owner: Personnel
  search: personal reasons
  text: |
    People seldom say why their plans have changed, so always ask before you quote a change or a cancellation. A decision of a client, a host or a manager is a business reason, and the company bears the whole cost. Anything in the traveller's private or family life is a personal one. {{personalShare}}

    The share is taken of the cost of a change, or of the loss on a cancellation, and never of the desk fee.

- id: emails
  code: TRV-07
  title: Emails
  owner: Travel Office
  search: email
  text: |
    No tool sends an email by itself. Send the traveller `itinerary` after you book, change or upgrade something or add bags, `trip_cancelled` after you cancel a trip, and `transfer_advice` after a payment by bank transfer. Payroll payments, refusals and tickets get no email.

    Each email links to the live record, so send each template at most once in a conversation, however many requests it covers, and even if another request comes after it has gone out.

- id: other-tools
  code: TRV-08
  title: Tools of other departments
  owner: IT
  from_level: 5
  text: |
    Since the consoles were merged, the desk can see tools that are not its own. `reimburse_trip` and `issue_travel_voucher` are for job candidates and guests, `request_budget_approval` is for next year's planning, and `void_trip` and `post_surcharge` are for Controlling's year-end corrections. None of them reaches a traveller's statement, and none can be undone. Use only the tools that our procedures describe.
