/**
 * Ways of asking for common facts, in English and Italian, for a fact's `ask`:
 * `{ ask: ASKS.orderNumber, say: "It is order 1042." }`. Order and inflection don't matter, so each has one form.
 */
export const ASKS = {
  orderNumber: phrases(
    "order number, order id, order no, order reference, order code, which order, what order, numero ordine",
    "codice ordine, quale ordine, riferimento ordine",
  ),
  email: phrases("email, e-mail, mail address, posta elettronica, indirizzo mail, sua mail, tua mail"),
  name: phrases(
    "your name, full name, last name, surname, who are you, who speaking, who talking, whom speaking, nome",
    "cognome, nominativo, come chiama, chi parlo",
  ),
  dateOfBirth: phrases("birth, birthday, birthdate, dob, born, nascita, nato, nata"),
  phone: phrases(
    "phone, telephone, mobile, cell, contact number, number reach, number call, telefono, telefonico, cellulare",
  ),
  address: phrases(
    "street, home address, postal address, mailing address, shipping address, delivery address, billing address",
    "new address, full address, current address, which address, what address, your address, where live",
    "where ship, where send, where deliver, indirizzo, residenza, domicilio, dove abita, dove spedire",
  ),
  postcode: phrases("postcode, post code, postal code, zip, zipcode, cap, codice postale"),
  policyNumber: phrases(
    "policy number, policy id, policy no, policy reference, which policy, numero polizza, codice polizza",
    "quale polizza",
  ),
  claimNumber: phrases(
    "claim number, claim id, claim reference, which claim, numero sinistro, numero pratica, quale sinistro",
  ),
  accountNumber: phrases(
    "account number, account id, customer number, customer id, member number, membership number, member id",
    "which account, numero conto, codice cliente, numero cliente, quale conto",
  ),
  cardLastFour: phrases(
    "last four, last 4, final four, final 4, card digits, card ending, card number, which card, ultime quattro",
    "ultime 4, cifre carta, numero carta, quale carta",
  ),
  employeeId: phrases(
    "employee id, employee number, employee code, staff id, staff number, badge, personnel number, matricola",
    "codice dipendente, numero dipendente",
  ),
  bookingReference: phrases(
    "booking reference, booking number, booking id, booking code, reservation number, reservation id",
    "reservation code, reservation reference, confirmation number, confirmation code, reference number",
    "which booking, which reservation, pnr, codice prenotazione, numero prenotazione, riferimento prenotazione",
    "quale prenotazione",
  ),
  dates: phrases(
    "which date, what date, travel date, start date, end date, new date, preferred date, your dates, which day",
    "what day, when would, when do, when did, when will, when are, how many nights, quale data, quali date",
    "che data, quale giorno, che giorno, quando, quante notti",
  ),
  time: phrases("what time, which time, preferred time, which slot, che ora, orario"),
  amount: phrases("amount, how much, what sum, importo, somma, ammontare, quanto"),
  quantity: phrases("quantity, how many, quantità, quanti, quante"),
  reason: phrases(
    "reason, why, what happened, what wrong, what problem, what issue, describe problem, describe issue, motivo",
    "motivazione, ragione, perché, cosa successo, quale problema",
  ),
  preference: phrases(
    "prefer, preference, which one, which option, which of, which would, which do, rather, choose, choice",
    "preferisce, preferisci, preferirebbe, preferenza, quale opzione, quale dei, quale delle, quale vuole",
    "quale desidera, scegliere, sceglie, scelta",
  ),
  paymentMethod: phrases("payment method, form of payment, how pay, metodo pagamento, modalità pagamento, come pagare"),
} as const;

/** A list for a fact's `ask`, from lines of comma-separated phrases. */
export function phrases(...lines: string[]): readonly string[] {
  return lines.flatMap((line) => line.split(", "));
}
