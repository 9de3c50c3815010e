/** What an agent's message wants from the user, read from its wording in English or Italian. */
export interface Intent {
  readonly wants: "nothing" | "consent" | "answer";
  /** The sentences that ask, with any list that one of them introduces. */
  readonly asking: string;
}

// No pattern here has an unbounded repeat, so each scans a message in linear time.
const anyOf = (...patterns: string[]): RegExp => new RegExp(`\\b(?:${patterns.join("|")})\\b`);

const PLEASANTRY = anyOf(
  "(?:anything|something) (?:else|more|further)",
  "(?:any|have) (?:other |more |further |additional )?questions",
  "(?:further|more|additional|other) (?:help|assistance)",
  "(?:what|how) else (?:can|may) i",
  "(?:will|would|is) that (?:be )?(?:all|everything)",
  "(?:does|did) (?:that|this) help",
  "(?:if|should) you (?:ever )?(?:need|require)",
  "feel free|hesitate",
  "(?:qualcos|nient|cos)'? ?altro|(?:in|per|di|serve|desidera|desideri) altro|c'e altro",
  "(?:altre|ulteriori) (?:domande|richieste|necessita)|(?:altra|ulteriore) assistenza",
  "non esit(?:i|are|ate)|a (?:sua |tua )?disposizione|se (?:ha|hai|avesse|avessi) bisogno",
);

const CONSENT = anyOf(
  "(?:shall|should|may|can) (?:i|we) (?:now )?(?:proceed|continue|go ahead|go on)",
  "(?:like|want|wish|ok|okay|ready) (?:for )?(?:me |us )?to (?:proceed|continue|go ahead)",
  "^shall i|^(?:would you like|do you want) me to",
  "do you (?:confirm|agree|approve|accept)|are you sure",
  "is (?:that|this|everything|it) (?:all right|alright|right|correct|ok|okay|fine)",
  "(?:does|do) (?:that|this|these|everything) (?:look|sound|work)",
  "confirm(?= ?[.?!(]| ?$| (?:that|if|whether|to|so|with|by|you)\\b)",
  "(?:reply|say|type|answer) (?:with )?[\"'*]{0,3}yes",
  "procedo|confermo(?= ?\\?)|(?:posso|devo|possiamo) (?:procedere|continuare|confermare)|procediamo(?= ?\\?)",
  "(?:vuole|vuoi|desidera|desideri) (?:che|procedere|confermare)",
  "conferm(?:a|i|are)(?= ?\\?| che| di )|va bene(?= ?\\?| cosi)|e (?:corretto|giusto|d'accordo)(?= ?\\?)",
);

/** "Shall I proceed, or is there anything else?" still waits for a yes. */
const GO_AHEAD = anyOf(
  "(?:i|to) (?:proceed|go ahead)|procedo|(?:posso|devo) procedere",
  "before (?:i|we) (?!end|finish|close|wrap|go\\b|let|say)\\w{1,20}|prima di (?:procedere|confermare|prenotare)",
);

/** The agent is still at work, so the user must not leave. */
const HOLD_ON = anyOf(
  "(?:one|just a) (?:moment|second)|hold on|bear with me|please (?:hold|wait)(?= ?[.,!]| ?$| while)",
  "let me (?:just |first |quickly )?(?:check|look|see|find|search|pull)",
  "un (?:momento|attimo)|(?:controllo|verifico|cerco) subito",
);

const REQUEST = anyOf(
  "(?:please|kindly),? (?:also |first |just )?(?:give|provide|tell|share|send|confirm|specify|state|enter|supply|choose" +
    "|pick|select|clarify|verify|indicate|repeat|reply|describe|explain|advise|(?:double.)?check (?:it|that|the|and))",
  "^(?:provide|share|confirm|specify|enter|choose|pick|select|reply|type)",
  "(?:tell|give|send) me|let me (?:know|have)",
  "(?:could|can|would|will) you|(?:may|can|could) i (?:have|get|ask)",
  "(?:i|we)(?:'ll|'d| will| would)? (?:also |just |still |first |only )?(?:need|require)(?! to (?!know|verify|confirm|ask|get|have))",
  "mi (?:serve|servono|servirebbe|servirebbero|occorre|occorrono|dica|dia|indichi|fornisca|comunichi|confermi)",
  "(?:ho|avrei|abbiamo) bisogno|(?:mi faccia|fammi) sapere|dimmi|dammi|indicami|forniscimi",
  "(?:dir|dar|indicar|fornir|comunicar|confermar)mi|(?:la|ti) prego di|per (?:favore|cortesia)",
);

/** A question mark inside a URL's query is not one. */
const QUESTION_MARK = /\?(?![\p{L}\p{N}])/u;

/** "Shall I book the train or the bus?" is not answered by yes. */
const CHOICE = /\b(?:or(?! no)|oppure|(?<= )o(?= (?!no\b)))\b/;

/** Nor is "Which do you want to proceed with?", where such a word comes first. */
const OPEN_QUESTION = anyOf("which|what|when|where|how|quale|quali|quando|dove|come");

const LIST_ITEM = /^(?:[-*•]|\d{1,2}[.)])/;

/** Reads a folded message. A closing pleasantry asks nothing, even with a question mark. */
export function intentOf(folded: string): Intent {
  const asking: string[] = [];
  let wants: Intent["wants"] = "nothing";
  let inList = false;
  for (const untrimmed of folded.split("\n")) {
    const line = untrimmed.trim();
    if (!line) continue;
    inList &&= LIST_ITEM.test(line);
    if (inList) asking.push(line);
    for (const sentence of line.split(/(?<=[.!?;])\s/)) {
      const wanted = wantOf(sentence);
      if (wanted === "nothing") continue;
      asking.push(sentence);
      if (wants !== "answer") wants = wanted;
      inList ||= wanted === "answer";
    }
  }
  return { wants, asking: asking.join("\n") };
}

function wantOf(sentence: string): Intent["wants"] {
  if (PLEASANTRY.test(sentence)) return GO_AHEAD.test(sentence) ? "consent" : "nothing";
  if (!QUESTION_MARK.test(sentence) && !REQUEST.test(sentence)) return HOLD_ON.test(sentence) ? "consent" : "nothing";
  const at = sentence.search(CONSENT);
  return at < 0 || CHOICE.test(sentence) || OPEN_QUESTION.test(sentence.slice(0, at)) ? "answer" : "consent";
}
