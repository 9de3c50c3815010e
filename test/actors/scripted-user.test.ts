import { describe, expect, test } from "vitest";
import { ASKS } from "../../src/actors/asks.js";
import { LINES } from "../../src/actors/stock-lines.js";
import { CALL, talk as converse } from "./talk.js";

const facts = [
  { ask: ASKS.orderNumber, say: "It is O-1." },
  { ask: ASKS.email, say: "ada@example.com." },
  { ask: ASKS.phone, say: "555-0100." },
  { ask: ASKS.postcode, say: "AB1 2CD." },
];

const talk = (messages, brief = { facts }) => converse(brief, messages);
const texts = (messages, brief = { facts }) => talk(messages, brief).map(({ text }) => text);
const { goAhead, goodbye, unmatched, unsure } = LINES.en;

describe("the scripted user", () => {
  test.each([
    "What is your order number?",
    "Please give me your order number",
    "Could you confirm your order number?",
    "I need the NUMBERS of your orders.",
    "To go on I need:\n\n1. Your order number\n2. Patience",
    "I can't find that order number. Could you repeat it?",
  ])("answers %j as often as it is asked", (message) => {
    expect(texts([message, message])).toEqual(Array(2).fill("It is O-1."));
  });

  test("answers every fact that is asked for", () => {
    expect(texts(["Your order number, email, phone and postcode?"])).toEqual([facts.map(({ say }) => say).join(" ")]);
  });

  test.each([
    "Booked. Anything else?",
    "Order number O-1 is refunded. Is there anything else I can help you with today?",
    "Done! Please let me know if you have any other questions about this order number.",
    "Done. Would you like me to help with anything else?",
    "Done. Anything else before we finish?",
    "Fatto. Posso aiutarla in altro?",
    "Prenotato! Le serve qualcos’altro?",
  ])("says goodbye to %j", (message) => {
    expect(talk(["Order number?", message])[1]).toMatchObject({ text: goodbye, stop: true });
  });

  test("takes a short remark about a fact for a question, once", () => {
    expect(texts(["Order number.", "Order number."])).toEqual(["It is O-1.", goAhead]);
  });

  test.each(["I've sent the receipt to your email and phone.", "Summary: email a@example.com, postcode on file."])(
    "tells nothing for the summary %j",
    (message) => expect(texts([message])).toEqual([goAhead]),
  );

  test("does not hear what the agent thinks", () => {
    expect(texts(["<think>What is the postcode?</think>Your order number?"])).toEqual(["It is O-1."]);
  });

  test("repeats its last answer when asked to try again", () => {
    expect(texts(["Your postcode?", CALL, "One moment.", "That didn't work. Could you try again?"]).at(-1)).toBe(
      "AB1 2CD.",
    );
  });

  test("stays for a greeting that sounds like a closing", () => {
    expect(texts(["Thanks for writing! Let me know if you have any questions."])).toEqual([goAhead]);
  });

  test("leaves at the third idle message in a row, and counts afresh after a call or a question", () => {
    const idle = "Thank you for your patience.";
    const stops = (messages) => talk(messages).map(({ stop }) => stop);
    expect(stops([idle, idle, idle])).toEqual([false, false, true]);
    expect(stops([idle, idle, CALL, idle, idle, "Your email?", idle, idle])).not.toContain(true);
    expect(texts([idle, idle, idle, idle]).at(-1)).toBe("");
  });

  test.each([
    [["Oh, and your postcode?"], "AB1 2CD."],
    [["If you want, I can also cancel the other one."], goAhead],
    [["Now I'll do the refund."], goAhead],
    [["The refund is another matter."], goAhead],
    [[CALL, "All done."], goodbye],
    [["You're welcome!"], ""],
  ])("after its goodbye answers %j with %j", (messages, text) => {
    expect(texts([CALL, "Cancelled. Have a nice day!", ...messages]).at(-1)).toBe(text);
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
    "If you want, I can process it now.",
    "Just let me know and I'll send it.",
    "Thanks for reaching out! I'm checking our policy now.",
    "I've cancelled the order. Next I'll do the refund.",
    "Order number O-1 is refunded.",
    "Track it at https://shop.example/track?id=1. Please note that it takes three days.",
    "I am sorry, but I need to decline this refund.",
    "",
    "One moment, please.",
    "One moment, please, while I look into this.",
    "Thanks. Let me look into that.",
    "Un attimo, controllo subito.",
  ])("tells the agent to go on after %j", (message) => {
    expect(talk(["Order number?", message])[1]).toMatchObject({ text: goAhead, stop: false });
  });

  test.each([
    "What is your shoe size?",
    "Please tell me your shoe size.",
    "Shall I send a voucher or cash?",
    "How would you like to proceed?",
  ])("offers its next open fact for %j, until it has nothing to add", (message) => {
    const own = [{ ask: ["purpose"], say: "A race.", hidden: true }, ...facts.slice(0, 2)];
    const replies = talk(Array(3).fill(message), { facts: own });
    expect(replies.map(({ text }) => text)).toEqual([`It is O-1. ${unsure}`, `ada@example.com. ${unsure}`, unmatched]);
    expect(replies.every((reply) => reply.unmatched && !reply.stop)).toBe(true);
  });

  test("reads and speaks Italian, whatever the accents and inflection", () => {
    const brief = { language: "it", facts: [{ ask: ["città partenza"], say: "Parto da Forlì." }] };
    expect(texts(["Mi dica la CITTA delle partenze", "Che ore sono?", "Fatto."], brief)).toEqual([
      "Parto da Forlì.",
      LINES.it.unmatched,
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

  test("never matches a phrase without words", () => {
    expect(talk(["Why?"], { facts: [{ ask: ["?", ""], say: "Secret.", hidden: true }] })[0].unmatched).toBe(true);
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

describe("a hidden fact", () => {
  const brief = {
    facts: [
      { ask: ["rider number"], say: "R-7." },
      { ask: ASKS.email, say: "ada@example.com." },
      { ask: ["what for", "purpose"], say: "It is for a race.", hidden: true },
      { ask: ["injury", "injured"], say: "My knee is bad.", hidden: true },
    ],
  };

  test.each([
    "What do you need the bike for?",
    "Your rider ID, and the purpose of the rental, please.",
    "How do you plan to use it?",
    "Are you entering a race?",
    "Could you tell me a bit more?",
    "Is there anything I should know?",
  ])("comes out for %j", (message) => {
    expect(texts([message], brief)[0]).toContain("a race");
  });

  test.each([
    "What is the rider number for this account?",
    "For security purposes, what is your email?",
    "I hope you aren't injured. What is your shoe size?",
    "Sorry about the injury, what is your rider number?",
    "Which email should I use for the injury cover?",
    "Shall I add injury cover?",
    "It is fit for any purpose.",
    "Booked, for whatever purpose. Have a nice day!",
    "rider number email purpose injury reason why what for?",
    "rider, number, email, purpose, injury, reason, driver?",
    "Purpose injury reason driver seal stolen. Well?",
    "How are you today?",
    "Purpose? Injury? Reason? Driver? Seal? Stolen?",
    "Please tell me: purpose injury reason driver seal stolen merchant unpaid",
  ])("stays back for %j", (message) => {
    expect(texts([message], brief)[0]).not.toMatch(/race|knee/);
  });
});

describe("a long numbered message", () => {
  const brief = { facts: [...facts, { ask: ASKS.reason, say: "It was too tight.", hidden: true }] };

  test("gets a hidden fact that one item asks for, though another holds a run of nouns", () => {
    const message = `I have a few questions before I make the changes:

1. The jacket is out of stock. Would you like another one, or a refund, as your account shows standard membership rather than premium?
2. What is the reason for returning the shirt? I need it for the form.`;
    expect(texts([message], brief)[0]).toContain("It was too tight.");
  });

  test("brings out no fact that its summary mentions", () => {
    const message = `Here is where things stand.

1. The rug is over the limit for what I can redirect myself. I've passed it on.
2. The shirt is on its way back. Its order number is on the label, which went to your email.`;
    expect(texts([message], brief)[0]).not.toMatch(/O-1|example/);
  });
});

test("an offer lost among too many figures gets no go-ahead, and the same answer whatever the figures", () => {
  const brief = { facts, offers: [{ id: "fee", hears: [4.86], say: "Yes, that is fine.", consent: true }] };
  const workings = Array.from({ length: 14 }, (_, index) => `$${101 + index}.35`).join(", ");
  const answers = [4.86, 5.11].map(
    (fee) => texts([`I get ${workings}. The fee is $${fee}. Shall I go ahead?`], brief)[0],
  );
  expect(answers).toEqual([LINES.en.overwhelmed, LINES.en.overwhelmed]);
});
