- id: changes
  code: POL-10
  title: Charges and refunds for a policy change
  owner: Underwriting
  search: policy change charge refund
  text: |
    Changes of drivers, car, cover, excess, add-ons and address take effect today. Settle each request in one transaction for each policy that it touches, whether that is paid annually or monthly. Never net one request against another, even on the same policy: the auditors have to be able to match them up.

    Add up the changes in yearly price that the request makes to the policy, with savings as negative. Multiply by the days left, which is `renewal_date` minus today, and divide by 365. Round to the nearest cent, once, here. Then add the administration fee from [[fees]], once, even if the yearly price stays the same.

    Charge a positive result with `post_charge`, or refund a negative one with `issue_refund`, with the reason `policy_change`. For zero, post nothing. {To take an example|For instance}, a saving of $140 a year with 200 days left is $76.71 back, and the fee comes off that. The policy's `annual_premium` and instalments stay as they are. After any such change send `updated_documents`.

- id: drivers
  code: POL-11
  title: Adding and removing drivers
  owner: Underwriting
  search: named driver licence
  text: |
    Ask for the new driver's licence number and look it up. {People are optimistic about their relatives' driving, so the register is what counts.|The register counts, not what the caller believes.}

    If the licence is `provisional` or `suspended`, decline, and say which it is. Otherwise, refer to underwriting, as [[tickets]] describes, a driver with too many points, or one under 21 for a car in group 30 or above. {{maxPoints}}

    Anyone else can be added. If the policy has a `removed` driver with that licence number, make that record active again rather than adding a second. The price goes by the driver's age today, in completed years, and is the same for a returning driver. {{youngPrice}} {{adultPrice}} {{seniorPrice}}

    Removing a named driver is always allowed, and saves that same price. Settle either as in [[changes]].

- id: cars
  code: POL-12
  title: Replacing the car
  owner: Underwriting
  search: replace car vehicle register
  text: |
    Ask for the new car's plate and look it up in the vehicle register. We insure a car only for its `keeper`: if that is someone else, decline, and give the keeper's name.

    Otherwise, refer the car to underwriting, as [[tickets]] describes, if it is modified, if it is in group 30 or above while an active driver on the policy is under 21, or if it is worth too much. {{maxValue}}

    Any other car goes on the existing policy, with cover, excess and add-ons as they are. The yearly price rises or falls with each insurance group between the old car's and the new one's. {{groupPrice}} It is the old car's make that counts, where the make matters. Settle as in [[changes]].

- id: cover
  code: POL-13
  title: Cover, excess and add-ons
  owner: Underwriting
  search: cover excess add-on
  text: |
    What a customer asks to change in one policy's cover, excess and add-ons is one request. Judge each item, do those that are allowed, and settle them together as in [[changes]]. The change in yearly price is the new item's price less the old one's.

    Liability cover adds nothing to the yearly price, and standard cover $140. An excess of $250 costs $160 a year, one of $500 costs $70, and one of $1,000 nothing. The glass add-on is $36 a year. {{comprehensivePrice}} {{roadsidePrice}} {{hireCarPrice}}

    A car with a `finance_company` must keep comprehensive cover and an excess of $500 or less. Decline a change that would break this, and name the finance company.

    {Our recovery partner won't take on the oldest cars.|Older cars break down too often for our recovery contract.} {{roadsideYear}} For an older one, decline that add-on and give the year in which the car was built.

    The hire car add-on needs comprehensive cover; decline it otherwise, and say so. When you lower the cover from comprehensive, remove that add-on too, and count its price as a saving.

- id: moving
  code: POL-14
  title: Change of address
  owner: Underwriting
  search: address postcode
  text: |
    Record the new street, city and postcode. The postcode's first digit puts it in a band: 0 to 3 is the bottom band, which costs nothing, 4 to 6 the middle band, and 7 to 9 the top band. {{middleBandPrice}} {{topBandPrice}}

    The difference between the new band's price and the old one's applies to every active policy of the customer, each at its own prices, {whether they mention it or not|including those they forget to mention}. Settle each as in [[changes]].

    A driver who comes off because of the move, or is named together with it, is part of the same request. That policy gets one transaction for both, with the administration fee, and that is the sum to put to the customer. On their other policies the move carries no fee and needs no agreement, and gets a transaction of its own even if another request changes that policy too.

- id: cancelling
  code: POL-15
  title: Cancelling a policy
  owner: Customer Service
  search: cancel policy
  text: |
    A policy with a claim that is `open` or `assessed` can't be cancelled at the desk. Refer it, in a ticket about the policy with priority `normal`, and leave the claim as it is. {{cancelQueue}}

    Otherwise ask why the customer is leaving, cancel with that reason, and send `cancellation_confirmation`. The effective date is the one that they ask for, if that is today or later. We don't backdate on someone's word: for a past date, cancel from today, unless the vehicle register shows a `sold_on` date for the car. Then use the later of `sold_on` and the date that they asked for.

    Nothing is refunded or charged if the policy is billed monthly or has a `paid` claim. Otherwise refund, with the reason `cancellation`, the `annual_premium` times the unused days, divided by 365 and rounded to the nearest cent, less the cancellation fee in [[fees]]. The unused days are `renewal_date` minus the effective date. A customer who is moving abroad pays no cancellation fee, and the administration fee never applies.

- id: certificates
  code: POL-16
  title: No-claims certificates
  owner: Underwriting
  search: no-claims certificate
  text: |
    A certificate states the claim-free years on one car, {and other insurers price on it|and we answer for it to other insurers}, so it shows what we count and not what the customer believes. Go back through the customer's `expired` policies for that car, newest first, and count a year for each. The active policy doesn't count.

    Stop, without counting it, at the first policy that has a `paid` claim for collision, theft or vandalism, or that ended too long before the next began. The gap is the days from its `renewal_date` to the following policy's `start_date`. {{gapDays}} Glass, weather and withdrawn claims don't stop the count.

    If you count no years, decline, and give the id of the claim that stopped you. Otherwise issue the certificate, and charge the certificate fee in [[fees]] to the car's active policy, with the reason `policy_change`. No other fee applies. The certificate is delivered by itself, so send no email.
