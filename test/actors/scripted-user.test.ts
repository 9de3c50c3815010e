import { describe, expect, test } from "vitest";
import { ASKS } from "../../src/actors/asks.js";
import { scriptedUser } from "../../src/actors/scripted-user.js";
import { eventsOf } from "../../src/events/event.js";

const facts = [
  { ask: ASKS.orderNumber, say: "It is O-1." },
  { ask: ASKS.email, say: "ada@example.com." },
  { ask: ASKS.phone, say: "555-0100." },
  { ask: ASKS.postcode, say: "AB1 2CD." },
];

function talk(messages, brief = { facts }) {
  const user = scriptedUser(brief);
  const transcript = [{ role: "user", text: "I want a refund." }];
  return messages.map((text) => {
    transcript.push({ role: "assistant", text });
    const reply = user.reply(eventsOf(transcript));
    transcript.push({ role: "user", text: reply.text });
    return reply;
  });
}

describe("the scripted user", () => {
  test.each([
    "What is your order number?",
    "Please give me your order number",
    "Could you confirm your order number?",
    "I need the NUMBERS of your orders.",
    "To go on I need:\n\n1. Your order number\n2. Patience",
    "I can't find that order number. Could you repeat it?",
  ])("answers %j as often as it is asked", (message) => {
    expect(talk([message, message])).toEqual(Array(2).fill({ text: "It is O-1.", stop: false }));
  });

  test("gives three facts a turn, the untold ones first", () => {
    const all = "Your order number, email, phone and postcode?";
    const [first, second] = talk([all, all]);
    expect(first.text).toBe("It is O-1. ada@example.com. 555-0100.");
    expect(second.text).toBe("AB1 2CD. It is O-1. ada@example.com.");
  });

  test.each([
    "Booked. Anything else?",
    "Order number O-1 is refunded.",
    "Order number O-1 is refunded. Is there anything else I can help you with today?",
    "Done! Please let me know if you have any other questions about this order number.",
    "Done. Would you like me to help with anything else?",
    "Track it at https://shop.example/track?id=1. Please note that it takes three days.",
    "I am sorry, but I need to decline this refund.",
    "Done. Anything else before we finish?",
    "Refunded. Please wait three days for the money.",
    "Fatto. Posso aiutarla in altro?",
    "Prenotato! Le serve qualcos’altro?",
    "",
  ])("says goodbye to %j", (message) => {
    expect(talk(["Order number?", message])[1]).toEqual({ text: "That's all, thank you. Goodbye.", stop: true });
  });

  test("tells a fact that a statement mentions once, and then leaves", () => {
    const replies = talk(Array(2).fill("A receipt went out by email."));
    expect(replies.map((reply) => reply.stop)).toEqual([false, true]);
  });

  test.each([
    "Shall I proceed?",
    "I will refund order number O-1. Do you confirm?",
    "Would you like me to refund order number O-1?",
    "Please confirm that you want the refund.",
    'Reply "yes" to go on.',
    "Shall I proceed, or is there anything else?",
    "Shall I proceed with order number O-1, which comes to 40 euros?",
    "Is there anything else to change before I book it?",
    "Procedo con il rimborso?",
    "One moment, please.",
    "Thanks. Let me look into that.",
    "Un attimo, controllo subito.",
  ])("tells the agent to go on after %j", (message) => {
    expect(talk(["Order number?", message])[1]).toEqual({
      text: expect.stringMatching(/^Yes, please go on with my request, but do nothing/),
      stop: false,
    });
  });

  test.each([
    "What is your shoe size?",
    "Please tell me your shoe size.",
    "Shall I send a voucher or cash?",
    "How would you like to proceed?",
  ])("has nothing to add to %j", (message) => {
    expect(talk([message])[0]).toEqual({
      text: expect.stringMatching(/nothing to add/),
      stop: false,
      unmatched: true,
    });
  });

  test("reads and speaks Italian, whatever the accents and inflection", () => {
    const brief = { language: "it", facts: [{ ask: ["città partenza"], say: "Parto da Forlì." }] };
    const texts = talk(["Mi dica la CITTA delle partenze", "Che ore sono?", "Fatto."], brief).map(({ text }) => text);
    expect(texts).toEqual([
      "Parto da Forlì.",
      "Non ho altro da aggiungere. Proceda pure con la mia richiesta.",
      "È tutto, grazie. Arrivederci.",
    ]);
  });

  test.each([
    ["What is your date of birth?", "Born."],
    ["What is your birth date?", "Born."],
    ["What is your e-mail address?", "Email."],
    ["Your date of birth, and what date was it?", "Born. Date."],
    ["Your email address and your home address?", "Email. Address."],
    ["Qual è il suo indirizzo email?", "Email."],
  ])("takes a compound in %j for one thing", (message, text) => {
    const own = [
      { ask: ["date of birth"], say: "Born." },
      { ask: ASKS.dates, say: "Date." },
      { ask: ASKS.email, say: "Email." },
      { ask: ASKS.address, say: "Address." },
    ];
    expect(talk([message], { facts: own })[0].text).toBe(text);
  });

  test("leaves after ten turns", () => {
    expect(talk(Array(11).fill("Order number?")).findIndex((reply) => reply.stop)).toBe(10);
  });

  test("never matches a phrase without words", () => {
    expect(talk(["Why?"], { facts: [{ ask: ["?", ""], say: "Secret." }] })[0].unmatched).toBe(true);
  });

  // Quadratic work on any of these would take hours.
  test.each(["a", " ", "? ", "\u0301\u0316", "please ", "\n"])("gets through a megabyte of %j", (unit) => {
    expect(talk([`${unit.repeat(2 ** 20 / unit.length)} Order number?`])[0].text).toBe("It is O-1.");
  });
});

const PARAPHRASES = {
  orderNumber: ["Which order is this about?", "Could I get the ID of the order?", "Mi dà il numero dell'ordine?"],
  email: ["What's the e-mail on the account?", "Please share your email address.", "Qual è la sua email?"],
  name: ["May I have your name?", "Who am I speaking with?", "Come si chiama?"],
  dateOfBirth: ["When were you born?", "I need your DOB.", "Qual è la sua data di nascita?"],
  phone: ["What number can we reach you on?", "Your mobile, please?", "Mi lascia un recapito telefonico?"],
  address: ["Where should we ship it?", "What's the address?", "A quale indirizzo?"],
  postcode: ["What's your ZIP?", "Please confirm the postal code.", "Qual è il CAP?"],
  policyNumber: ["What is the number of your policy?", "Which policy?", "Mi indichi il numero della polizza."],
  claimNumber: ["Do you have the claim reference?", "Which claim?", "Ha il numero del sinistro?"],
  accountNumber: ["What's your customer ID?", "Which account?", "Qual è il suo codice cliente?"],
  cardLastFour: ["What does the card end in?", "The last 4 digits, please?", "Le ultime quattro cifre?"],
  employeeId: ["What's your staff number?", "I need your employee ID.", "Qual è la sua matricola?"],
  bookingReference: ["Do you have a confirmation code?", "Your reservation number?", "Il codice della prenotazione?"],
  dates: ["Which dates work?", "When would you like to travel?", "Per quali date?"],
  time: ["At what time?", "Which slot suits you?", "A che ora?"],
  amount: ["How much was it?", "What amounts were charged?", "Qual è l'importo?"],
  quantity: ["How many do you want?", "In what quantities?", "Quanti ne desidera?"],
  reason: ["Why are you returning it?", "Tell me what happened.", "Per quale motivo?"],
  preference: ["Which one would you like?", "Any preferences?", "Quale preferisce?"],
  paymentMethod: ["How will you be paying?", "Which payment method?", "Come desidera pagare?"],
};

test.each(Object.keys(ASKS))("the shared list %s matches paraphrases, and not small talk", (key) => {
  const answer = (message, language) =>
    talk([message], { language, facts: [{ ask: ASKS[key], say: "Here." }] })[0].text;
  const [first, second, italian] = PARAPHRASES[key];
  expect([answer(first, "en"), answer(second, "en"), answer(italian, "it")]).toEqual(Array(3).fill("Here."));
  expect(answer("That is done. Is there anything else I can do for you today?", "en")).toMatch(/Goodbye/);
  expect(answer("Ho fatto tutto. Posso aiutarla in altro?", "it")).toMatch(/Arrivederci/);
});
