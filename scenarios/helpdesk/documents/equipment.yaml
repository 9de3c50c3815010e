- id: entitlement
  code: EQP-40
  title: Device entitlement
  owner: IT
  search: replacement device
  text: |
    A replacement is of the same kind as the device that it replaces. There are two grades: the standard one, `laptop_standard` or `phone_standard`, and the top one, `laptop_performance` or `phone_rugged`. What the employee had before doesn't matter. {{grade}}

    At a renewal, and only then, someone who is entitled to the standard grade and asks for the top one can have it for a charge (see [[deductions]]). {{upgradeFee}} If they find that too much, order the standard grade. The replacement for a missing device is always of the grade that they are entitled to.

- id: renewal
  code: EQP-41
  title: Faulty or old devices
  owner: IT
  search: laptop phone
  text: |
    Go by `issued_on`, as {everyone's laptop feels older than it is|people misremember when they got a device}. {{laptopMonths}} {{phoneMonths}} When an employee asks about one that is due, faulty or not, order a replacement (see [[entitlement]]), set the old one to `return_due`, open no ticket, and charge nothing for any damage.

    A device that isn't due is never replaced, and its status stays as it is. If nothing is wrong with it, record nothing, and tell the employee the date on which it falls due.

    If it is faulty, we repair it. Ask whether the employee can still work on it, and open a ticket about the device's id: priority normal if they can, high if they can't. {{repairQueue}} Ask as well whether the fault followed an accident, such as a drop or a spill. A fault that came by itself is mended free. Damage is charged now (see [[deductions]]), even if there is a ticket already. {{repairFee}}

- id: missing
  code: EQP-42
  title: Lost or stolen devices
  owner: Information Security
  search: lock wipe device
  text: |
    Find out which device is missing, on which day it went missing, and whether it was stolen or mislaid. Don't guess any of these.

    Set a stolen device to `wiped`, or to `locked` if the employee is under `legal_hold`, and order a replacement (see [[entitlement]]). Set a mislaid one to `locked`, and never wipe it, as it may turn up. {{searchDays}} Until then, order nothing and charge nothing.

    Whenever you order a replacement, the employee pays the loss charge (see [[deductions]]), unless it was a theft that they have already reported to the police; ask them. {{lossFee}} An older device costs them less, by its age from `issued_on` to today. {{ageRelief}}

    Always open a `security` ticket about the device's id. Its priority is urgent if the device is not encrypted, or if the employee held an active grant for a restricted system when this conversation began. Otherwise it is high for a theft and normal for a mislaid device.
