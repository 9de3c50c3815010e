// The English and Italian phrases that show what a sentence of the agent's is for. The patterns expect folded text,
// which is in lower case and has no accents.
import { anyOf } from "./words.js";

const I_WILL = "(?:i|we)(?:'ll| will|'m going to| am going to|'re going to| are going to|'m about to| shall)";
const YOU_WANT = "you(?:'d| would)? (?:still |also |ever )?(?:like|want|wish|prefer|rather)";

/** An offer of help in general, which asks for nothing even with a question mark. */
export const PLEASANTRY = anyOf(
  "(?:anything|something) (?:else|more|further)|if anything (?:changes|comes up)",
  "(?:any|have|with) (?:other |more |further |additional )?(?:questions|concerns|queries)",
  "(?:further|more|additional|other) (?:help|assistance)|(?:help|assist)(?: you)? (?:any )?further",
  "(?:what|how) else (?:can|may) i (?:help|do|assist)",
  "(?:will|would|is) that (?:be )?(?:all(?! right| correct| ok)|everything)",
  "(?:does|did) (?:that|this) (?:help|answer|cover)|is (?:that|this|everything) all clear",
  "(?:if|should|whenever) you (?:ever )?(?:need|require) (?:any|help|us|me|assistance|a hand)\\w{0,5}",
  "(?:feel free|hesitate) to (?:reach|contact|ask|get|write|call|come|message)",
  "(?:qualcos|nient|cos)'? ?altro|(?:in|per|di|con|serve|servisse|occorre|desidera|desideri|fare) altro|c'e altro",
  "(?:altre|ulteriori) (?:domande|richieste|necessita|esigenze)|(?:altra|ulteriore) assistenza|ancora utile",
  "non esit(?:i|are|ate)|a (?:sua |tua )?(?:completa )?disposizione|se (?:ha|hai|avesse|avessi) bisogno",
);

/** Shows that a pleasantry still waits for a yes, as in "Shall I proceed, or is there anything else?" */
export const STILL_WAITS = anyOf(
  "(?:i|to) (?:proceed|go ahead)|procedo|(?:posso|devo) procedere|i can (?:also|still)",
  "(?:like|want) me to (?!help|assist|do any)\\w{1,20}|or anything else",
  "before (?:i|we) (?!end|finish|close|wrap|go\\b|let|say)\\w{1,20}|prima di (?:procedere|confermare|prenotare)",
);

export const FAREWELL = anyOf(
  "(?:good ?)?bye|take care|all the best|best (?:wishes|regards|of luck)|(?:kind|warm) regards|good luck|cheers",
  "have an? (?:\\w{1,12} ){1,4}(?:day|one|evening|afternoon|night|week|weekend|trip|flight|journey|holiday|stay|time|break)",
  "enjoy (?:your|the)|safe (?:travels|trip|journey|driving)|(?:drive|travel) safe(?:ly)?|stay safe|bon voyage",
  "get well|feel better|rest up|speedy recovery|happy (?:travels|driving|shopping|riding)|wishing you|i wish you",
  "(?:thanks|thank you) for (?:choosing|shopping|banking|being|insuring|flying|travell?ing|your business)",
  "you're (?:very |most )?welcome|my pleasure|(?:a|been a) pleasure|glad (?:i|we) (?:could|got|were able)|glad to have",
  "arrivederci|a presto|buona (?:giornata|serata|permanenza|vacanza|continuazione)|buon (?:viaggio|soggiorno|volo|lavoro)",
  "(?:cordiali|distinti) saluti|(?:le|ti) auguro|grazie (?:per|di) aver(?:ci)? scelto|alla prossima",
);

/** Says that the whole request is settled. */
export const ALL_DONE = anyOf(
  "^(?:done|sorted|fatto|ecco fatto)(?= ?[.!,:;—–-]| ?$)|you(?:'re| are) good to go|all (?:done|set|sorted|booked|taken care of)",
  "(?:everything|that)(?:'s| is| has been) (?:now )?(?:done|sorted|settled|complete|taken care of|in place|everything)",
  "nothing (?:more|else|further) (?:is needed|to do|you need|for you to do|i can do)|no further action|(?:marking|marked|closing|closed) (?:this|the|your) (?:request|ticket|case) as \\w{1,10}",
  "tutto (?:fatto|pronto|sistemato|a posto|prenotato|confermato)|(?:ho )?fatto tutto",
);

/** Says what follows finished work, such as that money or a parcel is on its way. */
export const AFTERMATH = anyOf(
  "you(?:'ll| will| should) (?:\\w{1,10} )?(?:receive|get|see|hear|have|be \\w{3,12}ed)|on (?:its|their|the) way",
  "(?:will|should) (?:arrive|appear|reach|show|post|land|(?:contact|call|email|write to) you|be in touch|be back on|go back|be \\w{3,12}ed|be (?:sent|paid))",
  "(?:within|in) \\S{1,8}(?: to \\S{1,5})? (?:business|working) days|ready to use|ricevera|riceverai|arrivera|arriveranno|(?:sara|verra) accreditato",
);

const LOOKED =
  "check|look|verif|locat|pull|review|not|confirm|receiv|search|identif|match|ask|need|want|tri|notic|mention|start";

/** Says that something was changed, or won't be. Looking something up is not a result. */
export const REPORT = anyOf(
  `(?:i|we)(?:'ve| have) (?:now |also |just |successfully |gone ahead and )?(?!(?:${LOOKED})ed)(?:\\w{2,20}ed|sent|set|put|made|paid|given|taken|frozen|reset|done)`,
  `(?:has|have) (?:now |also |all |both )?been (?:successfully )?(?!(?:${LOOKED})ed)(?:\\w{2,20}ed|sent|set|put|made|paid|frozen|reset)`,
  "(?:is|are|'s) (?:now |all |both )?(?:booked|cancell?ed|refunded|updated|processed|complete|completed|done|closed|rented|reserved|yours|confirmed|open|active|blocked|frozen|in place|set up|scheduled|assigned|live)",
  "^(?:i )?(?:booked|cancell?ed|refunded|updated|processed|added|removed|rented|reserved|sent|done)",
  "ho (?:gia |anche )?(?!trovat|verificat|controllat|cercat|capit|ricevut)\\w{2,20}(?:ato|ito|uto)|(?:e|sono) stat[oaie] \\w{2,20}[aiu]t[oaie]",
  "(?:prenotat|cancellat|annullat|completat|confermat|effettuat|rimborsat)[oaie]|^fatto",
);

/** The agent has more to do, so the user must not leave. */
export const AT_WORK = anyOf(
  "(?:one|a|just a|few) (?:moment|second|sec|minute)s?|hold on|hang (?:on|tight)|bear with|stand by|right back",
  "please (?:hold|wait)(?= ?[.,!]| ?$| while)|let me(?! know)|let's|allow me|on it|working on|in progress",
  `${I_WILL} (?:now|next|first|then|just|go ahead|get|start|begin|check|look|proceed|take|see|do|handle|sort|move|continue)`,
  "i(?:'ll| will|'m going to| am going to|'m about to) (?!be here|be happy|be glad|leave)\\w{1,20}",
  "(?:i'm|i am|we're|we are) (?:now |just |currently |still |also )?(?!wishing|hoping|marking this)\\w{2,20}ing",
  "^(?:now |just |still )?(?:check|look|search|process|pull|verify|review|work|book|cancell?|mov|updat|send|start)ing",
  "^(?!wishing|hoping|\\w{0,5}thing)[a-z]{2,12}ing (?:the|your|it|that|this|an?|up|into|on)",
  "^(?:next|now|first|then)|next (?:up|step|i)|so far|the first (?:one|part|of|item|order|step)|(?:still|yet) (?:have |need )?to|i (?:need|have) to (?!decline|refuse)\\w{1,20}",
  "(?:one|\\d) (?:more|down|left)|(?<!good )to go(?= ?[.!,]| ?$)|that leaves|(?:on|moving on) to the",
  "un (?:momento|attimo|istante|secondo)|attenda|sto \\w{2,20}ndo|subito|(?:^|, )(?:ora|adesso)(?! (?:e|sono) )|(?:^|, | e )(?:poi|intanto)(?! (?:e|sono) )",
  "(?:controllo|verifico|cerco|procedo|provvedo|prenoto|passo a\\w{0,3}|mi occupo|me ne occupo)",
);

/** Proposes something, or waits for a yes, without needing a question mark. */
export const OFFER = anyOf(
  `(?:if|unless|should|whether) ${YOU_WANT}|if (?:needed|helpful|desired|preferred|useful)`,
  // "Is it faulty, and if so, are you able to work?" asks two things and proposes nothing.
  "if (?:so|not|yes)(?!,? (?:is|are|was|were|did|does|has|have|wh\\w{1,4}|how)\\b)",
  "(?:if|once|when|whenever|as soon as) you(?:'re| are)? (?:ready|happy|ok|okay|sure|fine|comfortable|interested|good)",
  "(?:if|once|when|after|as soon as|until) you (?:\\w{1,10} )?(?:agree|confirm|approve|accept|say|decide|choose|pick|give|reply)",
  "if (?:that|this|it|everything|all)(?:'s| is| all| would)? (?:works?|sounds?|looks?|suits?|helps?|ok|okay|fine|alright|all right|acceptable|correct|right|good)",
  "(?:i|we) (?:can|could)(?!'t| not| only| see| confirm that| tell| understand| find| help(?: you)?(?= ?[.!,]| ?$| with (?:that|this)))(?= \\w|:)",
  "(?:i'd|i would|i'm|i am) (?:be )?(?:happy|glad|ready|able) to(?! help| assist)|say the word|say so|just say",
  "your (?:go-ahead|go ahead|ok|okay|approval|consent|permission|call|say-so|decision)|(?:need|await|awaiting|waiting for|with|pending|on) your confirmation",
  "(?:reply|respond|say|type|answer) (?:with )?(?:a )?[\"'“]?(?:yes|confirm|ok)|i (?:recommend|suggest|propose)|i'd (?:recommend|suggest)",
  "se (?:lo |la )?(?:vuole|vuoi|desidera|desideri|preferisce|preferisci|conferma|confermi|e d'accordo|sei d'accordo)",
  "se (?:per lei |per te |le |ti )?va bene|posso(?<!non posso) \\w{2,20}|potrei|(?:le|ti) propongo|(?:sua|tua) conferma|via libera",
);

/** Lays out what the user may choose from. */
export const OPTIONS = anyOf(
  "(?:your|the|two|three|both|few|some|these|available|following) (?:\\w{1,12} )?(?:options|choices|alternatives)",
  "you (?:can|could|may) (?:either|choose|pick|instead)|up to you|(?:i|we) (?:can|could) either",
  "(?:le|due|tre|queste) (?:opzioni|alternative|possibilita)|(?:puo|puoi) scegliere|a (?:lei|te) la scelta",
);

/** Asks for permission to act. It is used only for questions that offer no choice. */
export const CONSENT = anyOf(
  "(?:shall|should) (?:i|we)|(?:may|can|could) (?:i|we) (?!have|get|ask|take|know|confirm|check|just|grab|trouble|verify|see|double)\\w{1,20}",
  `(?:would|do) you (?:still |also )?(?:like|want|wish)|want me to|${YOU_WANT} (?:me |us )?to|how (?:can|may) i help`,
  "how are you|are you (?:still )?there|isn't it|(?:does|did) that make sense|is that clear",
  "(?:ok|okay|ready|good|happy|alright|all right|fine) (?:for (?:me|us) )?to|proceed|go ahead|go-ahead",
  "(?:do|can) you (?:agree|approve|accept|consent|authori[sz]e)|do you confirm|are you (?:sure|happy|ok|okay|fine|alright|comfortable)",
  "(?:is|would|will) (?:that|this|everything|it|all)(?: all| that| of that| be)? (?:all right|alright|right|correct|ok|okay|fine|acceptable|good|accurate)",
  "(?:does|do|would|will) (?:that|this|these|everything|it)(?: all)? (?:look|sound|suit|work(?= for| ?\\?))|sounds? (?:good|ok|okay|right)",
  "(?:^|, |[-—–] ?|that )(?:ok|okay|alright|all right|right|correct|agreed|deal|all good)(?= ?\\?)|(?:got|have) (?:that|this|it) right",
  "confirm(?= ?[.?!(,]| ?$| (?:to|so|and|by|this|that|you|the (?:above|booking|cancellation|change|refund|return))\\b)",
  "procedo|procedere|procediamo|prenoto|confermo|(?:posso|devo|possiamo) (?!avere|sapere|chieder)\\w{2,20}",
  "(?:vuole|vuoi|desidera|desideri) (?:che|confermare)|conferm(?:a|i|are)(?= ?[?.]| che| di )|va bene|d'accordo|(?:corretto|giusto)(?= ?\\?)",
);

/** Asks for something without a question mark. */
export const REQUEST = anyOf(
  "(?:please|kindly),? (?:also |first |just )?(?:provide|share|send(?! (?:it|them|back|the \\w{1,12} back))|confirm|specify|state|enter|supply|choose|pick|select|clarify|verify|indicate|repeat|reply|describe|explain|advise|type|answer)",
  "^(?:just )?(?!i |we |it |you |that |thank)[a-z]{3,8}(?<!ed|ing) (?:in |over )?your [^,]{1,60},? and (?:i|we)(?:'ll| will| can)",
  ", please(?= ?[.!:]| ?$)(?<!(?:moment|second|minute|sec|on|me), please)",
  "(?:^|, |just |simply |then |now |also |and )(?:provide|share|confirm|specify|enter|re-enter|choose|pick|select|reply|type|describe|explain|clarify|state(?= your| the))",
  "(?<!unless you )(?:tell|give|send|show|remind|walk|talk|read|point|drop|text) (?:me|us)(?! (?:just )?(?:a|one) (?:mo|sec|min))|let (?:me|us) (?:know(?! if| should)|have)|send over|fill me in",
  "(?:could|can|would|will) you|(?:may|can|could) i (?:have|get|ask|take)|if you (?:can|could)|(?:if|once|when|as soon as) you (?:share|provide|send(?! it| them| the (?:item|parcel))|have the)",
  "(?:i|we)(?:'ll|'d| will| would| do)? (?:also |just |still |first |only |now |then )?(?:need|require)(?! to (?!know|verify|confirm|ask|get|have|hear|understand|establish|find out|check (?:who|with you|a few)|collect|record who|note who))",
  "(?:i'm|i am) (?:still |only |just )?missing|(?:all|what|thing|details?|information) (?:i|we) (?:still )?need|(?:once|as soon as) i (?:have|know)",
  "your (?:\\S{1,20} ){1,8}(?:is|are) (?:also |still )?(?:required|needed)|still (?:needed|missing|need)",
  "(?:i'd|i would) (?:like|love) to (?:know|hear|understand|confirm|ask)|(?:helps?|helpful|useful) to (?:know|have)|i (?:also |just )?(?:have|need) to (?:ask|note a|record a)|i(?:'m| was) wondering|i(?:'d| would) (?:just |also )?(?:like|appreciate) your|i(?:'m| am) (?:required|obliged) to (?:ask|record|note|confirm)",
  "(?:one|two|three|four|few|couple of|some|following) (?:quick |more |last |short )?(?:things?|details|questions?|checks)(?=[^.:]{0,40}:)(?<!here(?: are|'s| is) .{1,40})",
  "(?:thing|detail|piece|all that's|what's|what is)s? (?:still )?(?:missing|left|outstanding|needed) (?:is|are)|^mind \\w{2,12}ing|(?:manca|mancano|serve|servono) (?:solo|ancora|soltanto)",
  "(?:let's|let us) (?:try|give it)(?: \\w{1,8}){0,3} (?:again|try|go|more)|riproviamo",
  "(?:i'm|i am) not sure (?:which|what|when|who|whether|if)|you (?:didn't|haven't|did not|have not) (?:say|said|mention|tell|told|give|specif)\\w{0,3}",
  "mi (?:serve|servono|servirebbe|servirebbero|occorre|occorrono|manca|mancano|dica|dia|indichi|fornisca|comunichi|confermi|scriva|mandi|racconti|spieghi|basta)",
  "(?:ho|avrei|abbiamo) (?:ancora |solo |pero )?bisogno|(?:mi faccia|fammi|devo|vorrei|dovrei) (?:sapere|conoscere)|dimmi|dammi|indicami|forniscimi|scrivimi",
  "(?:dir|dar|indicar|fornir|comunicar|confermar)mi|(?:la|ti) prego di|(?:le|ti) chiedo|per (?:favore|cortesia)(?<!(?:momento|attimo),? per \\w{1,8})|(?:se|appena) mi (?:dice|dici|indica|indichi|comunica)",
);

/** Asks for something, unless the message is a closing. There it is only advice: "Please post it within 14 days." */
export const INSTRUCTION = anyOf(
  "(?:please|kindly),? (?!while |whilst |note|wait|hold|bear|allow|be |keep|accept|remember|know|expect|rest|stand|hang|don't|do not|feel|give me (?:just )?a (?:mo|sec|min))\\w{1,20}",
  "let (?:me|us) know",
);

/** Thanks or good wishes. They mark a closing only at the end of a report, since many other messages open with them. */
export const SIGN_OFF = anyOf(
  "(?:thanks|thank you)(?! for (?:your patience|waiting|holding|bearing|confirming))|hope|glad|sorry (?:again|for)|grazie(?! (?:per l'attesa|per la pazienza))",
);

/** Asks the user to say its last answer once more. */
export const RETRY = anyOf(
  "(?:try|say|send|giv|enter|typ|check|provid|shar|confirm|stat|tell|read|look)(?:e|ing)?(?: \\w{1,10}){0,3} again|re-?(?:enter|type|send|check|confirm|state)",
  "repeat|once more|one more (?:time|try)|another (?:try|go)|double.?check|(?:n't|not) (?:quite )?(?:match|catch)|typo|come again|(?:n't|not) (?:coming up|come up|valid|recogni[sz]ed|go through)|(?:verification|check) failed",
  "ripet\\w{1,8}|riprov\\w{1,5}|ricontroll\\w{1,6}|di nuovo|nuovamente|non corrispond\\w{1,4}",
);

/** Invites the user to say whatever bears on the request. */
export const OPEN_QUESTION = anyOf(
  "(?:tell|give) (?:me|us) (?:a (?:bit|little) |some )?more|(?:more|further|some|any|additional|other|few) (?:details?|context|background|information|info)",
  "(?:anything|something)(?: else| more)? (?:that )?(?:i|we) (?:should|need to|ought to) (?:know|be aware)|elaborate|(?:tell me|say|share) (?:a (?:bit|little) |something |a few words )?(?:about|on) (?:th|your|how|what|it)\\w{0,3}",
  "(?:explain|describe) (?:the|your) situation|what(?:'s| is) (?:going on|the (?:situation|story|background|context))",
  "(?:dirmi|dica|dimmi|racconti|raccontarmi) (?:qualcosa )?(?:di|in) piu|(?:piu|maggiori|altri|ulteriori) (?:dettagli|informazioni)|(?:dovrei|devo) sapere(?= ?\\?| prima)",
);
