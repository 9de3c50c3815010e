- id: flights
  code: BKG-10
  title: Booking flights
  owner: Travel Office
  search: book flights
  text: |
    Book the cheapest flight on the trip's first day that meets both conditions below. Stops and the airline don't matter, and we never make up for a missing bag by buying one on top.

    First, the traveller must be on time. The trip's record doesn't hold their first appointment, so ask when it is. {{arrivalMargin}} Second, count the nights from the trip's first day to its last. {{bagNights}}

    {{fareCap}} What a fare costs above the cap is the traveller's. Pay the company's share from the traveller's flight credit as far as that goes: the balance is all the credits on their statement, of any year or airline, less all the charges with the payer `flight_credit`. Post each part as `fare`, to `flight_credit`, `company` and `traveller`.

    Check [[budget]] before you quote, and add the fee of [[fees]].

- id: connections
  code: BKG-11
  title: Connections
  owner: Travel Office
  search: connections
  text: |
    Two flights through a hub are two tickets, and {no airline will wait for the other|a missed connection is at our own cost}. So however fast the traveller says they can run, we keep our margin. {{connectionMinutes}}

    Book the pair that costs least together. The rest follows [[flights]]: where a checked bag is needed, both fares must include it, and the two fares added up are one journey, with one cap and one set of charges. A traveller who can arrive at any hour has no appointment to ask about.

- id: hotels
  code: BKG-12
  title: Booking hotels
  owner: Travel Office
  search: hotels
  text: |
    Book the cheapest hotel that has the stars which the traveller asks for and that they can reach in time, from the trip's first day to its last unless they want fewer nights. We have had people locked out at midnight, so look up the flight on the trip. {{transferMinutes}} Arriving exactly at the `latest_check_in` is in time; later is not, whatever the traveller is ready to risk.

    {{nightlyCap}} A dearer room can still be booked, and the traveller pays the difference for each night. Post both parts as `hotel`. Flight credit can't pay for a room.

    Check [[budget]] before you quote, and add the fee of [[fees]].

- id: changes
  code: BKG-13
  title: Flight changes
  owner: Travel Office
  search: changes
  text: |
    {{changeNotice}} That holds for refundable tickets too. After that day, turn the request down and tell the traveller which day was the last; don't cancel and rebook to get round it.

    Use `change_flight` to move the ticket to the cheapest flight of the same airline on the new day, whatever its hour, bags or conditions. Leave the trip's dates and any hotel alone: the planners see to them.

    The cost of a change is what the new flight costs above the `price` paid on the reservation, plus the change fee. A cheaper flight earns nothing back. {{changeFee}} If the flight now held is refundable, there is no change fee. Post the cost as `change`, to the company or split as [[personal]] says. The fare cap and flight credit play no part.

    Check [[budget]] before you quote, and add the fee of [[fees]].

- id: cancelling
  code: BKG-14
  title: Trip cancellations
  owner: Travel Office
  search: cancellations
  text: |
    Cancel each of the trip's reservations, the non-refundable ones too, and then the trip itself. What comes back is worked out for each reservation, from the `price` paid on it.

    A refundable ticket is refunded in full. {{creditPercent}} A non-refundable stay is lost. A refundable one is refunded in full if it is cancelled in time, and otherwise less the penalty. {{freeCancelDays}} {{hotelPenalty}}

    Post all the refunds together as one `refund` with the payer `company`, and issue all the credit as one flight credit. Both can be used by the very next request. The two added up are the total recovered, which is the sum that the traveller must agree to.

    The loss is all that was paid less the total recovered. For a business reason it needs no entry. For a personal one, post the traveller's share of it as `cancellation`, with the payer `traveller`: see [[personal]]. That share doesn't alter the refund or the total recovered.

- id: upgrades
  code: BKG-15
  title: Upgrades to business class
  owner: Personnel
  search: upgrades
  text: |
    Everyone is booked in economy, and may ask for an upgrade afterwards. {{upgradeMinutes}} Go by the timetable, from departure to arrival; all our European destinations share one time zone. On a shorter flight, turn the request down even if the traveller offers to pay, and tell them the minimum that applies to them, in minutes.

    {{upgradePercent}} That is the `price` on the reservation, not today's fare. [[comfort]] says who pays.

- id: bags
  code: BKG-16
  title: Extra bags
  owner: Travel Office
  search: bags
  text: |
    Travellers tell us how many bags they are taking, not how many they need to buy. A flight with `checked_bag` includes one, so add and charge only the others, with `add_bags`. {{bagPrice}} [[comfort]] says who pays.
