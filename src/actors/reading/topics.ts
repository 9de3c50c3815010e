// The things that agents commonly ask about, in English and Italian. Topics widen a fact's `ask`: if one of its phrases
// belongs to a topic, the fact also answers every other wording of that topic. The patterns expect folded text that has
// been through `joinCompounds`.
import { anyOf } from "./words.js";

export interface Topic {
  /** Matches a question about the topic. */
  readonly asked: RegExp;
  /** Matches a phrase in a fact's `ask` that belongs to the topic. */
  readonly factPhrase: RegExp;
}

const topic = (factPhrase: string, ...asked: string[]): Topic => ({
  factPhrase: new RegExp(`^(?:${factPhrase})$`),
  asked: anyOf(...asked),
});

/** Up to `count` words of any kind, and the space after them. */
const gap = (count: number): string => ` (?:[^ \\n]{1,24} ){0,${count}}`;

/**
 * Details that identify someone or something. When a question asks for one, other things in it are only mentioned in
 * passing.
 */
export const DETAILS = {
  name: topic(
    "(?:your |full |last )?name|nome",
    "your (?:\\w{1,8} )?name|(?:full|first|last|family|passenger|guest|travell?er|customer) name|surname|name (?:on|is on|of the (?:account|policy) ?holder)",
    `who${gap(3)}(?:speaking|talking|chatting|dealing|writing|helping)|who you are|who(?:'s| is) this|pleasure of`,
    "nome|cognome|nominativo|come (?:si chiama|ti chiami)|con chi",
  ),
  birth: topic("birth|dob|born|nascita", "birth|birthday|birthdate|dob|born|nascita|nat[oa]"),
  email: topic(
    "(?:your |work )?email",
    "(?<!you )email|log ?in|sign(?:ed)?[ -](?:in|up)|user ?name|register(?:ed)? (?:with|under)|mail|identify you|(?:find|locate|look up|pull up) your (?:account|profile)",
  ),
  phone: topic(
    "phone|telefono",
    `mobile|cell|telephone|(?:contact|callback|best) number|number${gap(4)}(?:reach|call|ring|text|contact)|telefon\\w{1,3}|cellulare|recapito`,
  ),
  postcode: topic("post ?code|zip|cap", "post(?:al)? ?code|zip(?: ?code)?|codice postale"),
  order: topic(
    "order (?:number|id)|numero ordine",
    "(?:order|confirmation|purchase) (?:number|no|id|ref|reference|code)|(?:which|what) (?:order|purchase)|order(?= ?\\?)",
  ),
  card: topic(
    "last four|which card",
    `(?:last|final) (?:four|4|few)|digits|(?:which|what)${gap(2)}cards?|ends? (?:in|with)`,
  ),
  account: topic("account (?:number|id|details)|numero conto", "(?:bank|account|payee) details|iban|sort code"),
  identity: topic(
    "birth|dob|verify identity|employee id",
    `(?:verify|confirm|prove|establish)${gap(2)}(?:identity|who you are|it's (?:really )?you|yourself)|identify yourself|verify you(?= ?[.?]| ?$)`,
    "(?:security|verification|identifying|personal) (?:details|questions?|information|info)|identita",
  ),
};

export const SUBJECTS = {
  address: topic(
    "(?:new |your |delivery |shipping |home )?address|indirizzo",
    `address|where${gap(5)}(?:live|living|moved?|moving|ship|shipped|send|sent|deliver|delivered|go|going|redirect\\w{0,3})`,
    "(?:delivery|shipping) details|indirizzo",
  ),
  date: topic(
    "(?:which |what )?(?:date|day)|when|quando",
    "(?:^|[,:] |(?:and|me|know|ask|exactly|since|from|by|for|recall|remember|confirm) )when(?! you(?:'re| are) ready)",
    `(?:what|which)${gap(1)}(?:dates?|days?)|(?:the|a|your|exact|\\w{1,12}'s)${gap(1)}dates?|dates?(?= of| ?[?,\\n]| ?$)|how (?:long ago|soon|recently)`,
    "(?:first|last|final) (?:working |sick )?day|(?:was|it|this) (?:today|yesterday)(?= ?\\?| or)|how much (?:more|extra) time|now or|time ?frame|what period|which period|quando|dat[ae]|giorno|periodo|check-?in",
  ),
  length: topic(
    "how long|how many (?:nights|days)|duration|quanti giorni|quante notti",
    `how long(?! ago)|how much (?:\\w{1,8} )?time|how many${gap(1)}(?:nights|days|weeks)|(?:length|duration) of|number of (?:nights|days)|check(?:ing)?[ -]?out|until (?:when|what)`,
    `(?:when|day|date)${gap(5)}(?:back|return|returning|home|end)|(?:return|end) date|nights`,
    "quanto (?:tempo|a lungo|si|ti|rest\\w{1,4}|riman\\w{1,4}|dur\\w{1,4})|per quanto|notti|pernottament[oi]|durata|fino a|rientro|ritorno",
  ),
  amount: topic(
    "amount|how much|price|importo|budget",
    `how much|amount|(?:what|which)${gap(3)}(?:price|sum|figure|total|cost|fee|value)|the (?:\\w{1,10} )?(?:price|figure|sum)`,
    `what${gap(5)}(?:charged?|cost|pay|paid|quoted|spend|billed)(?! for)|how (?:high|big|large)|(?:new|what) limit|spending limit|maximum|the most|price (?:cap|limit)|(?:listed|priced|selling) (?:at|for)`,
    "importo|cifra|spesa|spendere|quanto (?:costa|ha pagato|vuole)",
  ),
  party: topic(
    "how many (?:people|passengers|guests)|quante persone",
    `how many${gap(1)}(?:people|passengers|guests|travell?ers|adults|seats|tickets|of you)|party size|(?:one|1|single) (?:adult|person|passenger|travell?er)|for yourself|alone|joining you|just (?:you|yourself)|(?:anyone|who)${gap(3)}with you`,
    "number of (?:people|passengers|guests|travell?ers)|in quanti|da sol[oa]|quante persone|passeggeri|viaggiatori|ospiti|persone",
  ),
  origin: topic(
    "where from|origin|departure (?:city|airport)|da dove",
    `where${gap(5)}(?:from|based|located|start\\w{0,3}|depart\\w{0,3}|leav\\w{1,3}|set\\w{0,4} off|headed|heading)|(?:fly\\w{0,3}|leav\\w{1,3}|depart\\w{0,3}|travel\\w{0,4}) (?:from|out of)`,
    "airport|city|route|da (?:dove|quale|che)|aeroporto|citta|localita|tratta",
  ),
  reason: topic(
    "(?:the )?reason|why|motivo|perche",
    `why|reasons?|how come|what${gap(1)}(?:prompt|made|makes|making|led|lead|brought|brings|motivat|driving|behind|caus)\\w{0,3}`,
    `what(?:'s| is| was| went| seems to be)${gap(2)}(?:wrong|the (?:matter|problem|issue|trouble|fault))|(?:anything|something) wrong`,
    "(?:problem|issue) with|(?:changed?|change of) (?:your |of )?(?:mind|heart)|(?:didn't|not) work out|motiv\\w{1,6}|perche|come mai|ragione",
  ),
  story: topic(
    "what happened|happen|happened|circumstances|cosa successo",
    `(?:what|how)${gap(5)}(?:happen|occur)\\w{0,4}|circumstances|(?:walk|talk|take|run) me through|describe|description|in your own words|account of (?:the|what)`,
    `how${gap(5)}(?:break|broke|fail|stop|die|damaged|lose|lost|missing|come to|came to)\\w{0,3}|what${gap(4)}doing|what became`,
    "cos'? ?a? ?e (?:successo|accaduto)|come e (?:successo|andata)|descriv\\w{1,6}|dinamica",
  ),
  place: topic("location|where happen|luogo", "where (?:was|were|did)|whereabouts|location|dove (?:era|e successo)"),
  purpose: topic(
    "purpose|what (?:\\w{1,12} )?for|scopo",
    `purpose|what${gap(7)}for(?= ?[?,.]| ?$| and| exactly| today)|what${gap(4)}(?:about|towards?|regarding|relates? to|cover)(?= ?[?,.]| ?$)`,
    "(?:nature|context|background) of|occasion|what you(?:'re| are) (?:buying|paying)|what are you buying|(?:intend|plan)\\w{0,4} to (?:use|do)|a cosa serve|per cosa|scopo|causale",
  ),
  acquaintance: topic(
    "how know|relationship|who asked",
    `how${gap(3)}know|do you (?:\\w{1,10} )?know (?:them|him|her|this|the (?:person|payee|recipient))|know \\w{1,12} (?:personally|well)|in person|face to face|relat(?:ed|ion|ionship)`,
    `(?:anyone|anybody|someone|somebody|who)${gap(2)}(?:ask|tell|told|pressur|instruct|contact|urg|rush|push|coach|request)\\w{0,3}`,
    "(?:were|have) you (?:been )?(?:asked|told|contacted|promised|instructed)|who is \\w{1,12}(?: \\w{1,12})? to you|scam",
  ),
  choice: topic(
    "prefer|preference|which option|alternative|instead|second choice|preferenza",
    `prefer\\w{0,5}|rather|instead|alternatives?|(?:second|next|other) (?:choice|best|option)|fall ?back|plan b|outcome|resolution|(?:another|a new) one|like to happen|still (?:want|need)(?! to)|which${gap(4)}(?:better|best|suits?|works?|like|want|go (?:with|for))`,
    `(?:what|how)${gap(1)}(?:would|do|should|shall) (?:you (?:like|want|wish)|i|we)(?: me| us)?(?: to)? (?:do|proceed|handle|resolve|go|make|put|sort)|how you(?:'d| would) like|what you(?:'d| would) like`,
    "preferi\\w{1,6}|in alternativa|invece",
  ),
  payment: topic(
    "payment method|how pay|metodo pagamento",
    `(?:how|where)${gap(6)}(?:pay|paid|paying|refunded|refund|payout|money)|(?:payment|refund) (?:method|details)|original (?:card|payment)|money go|settlement|pagare|pagamento`,
  ),
  driver: topic(
    "driver|driving|who had car",
    `who${gap(4)}(?:driving|drove|driver|wheel|had the|using|operating|in control|in the car|seat)|(?:you|anyone|someone|else)${gap(2)}(?:driving|the driver|wheel|controls)`,
    "driver's (?:full )?name|name of the (?:driver|person)|chi guidava|alla guida|conducente",
  ),
  contacted: topic(
    "contacted|reached out|in touch",
    `(?:have|did|had|you've|whether|if)${gap(3)}(?:contact|reach|tr[yi]|sp[eo]a?k|talk|wr[io]t|email|call|phon|complain|rais|approach|ask|chas|messag|attempt|hear|discuss|notif|inform|follow)\\w{0,5}(?<!calls)`,
    `(?:in|into) (?:touch|contact)|what did${gap(3)}say|what steps|(?:their|any) (?:response|reply)|(?:sort|resolve|settle|work)${gap(3)}(?:with|directly)`,
  ),
  whereabouts: topic(
    "stolen|lost|mislaid|possession",
    `stolen|theft|lost|lose|misplaced?|mislaid|pickpocket\\w{0,2}|robbed|(?:was|been|it) taken|(?:someone|somebody|anyone)${gap(1)}(?:take|took|taken)`,
    `still (?:have|got|with you|in your)|(?:have|got)${gap(3)}(?:with|on) you|(?:leave|left) it|last (?:see|saw|seen|have|had)|go(?:ne)? missing|rubat[oa]|smarrit[oa]`,
  ),
  damage: topic(
    "dropped|knock|spill|liquid",
    "drop\\w{0,4}|f[ae]ll|fallen|impact|bump\\w{0,2}|moisture|rain|exposed|misuse|mishap|normal use|smell\\w{0,3}|overheat\\w{0,3}|fire|(?:own|itself)(?= ?\\?)",
  ),
  condition: topic(
    "condition|seal|unopened",
    "condition|what (?:state|shape)|(?:un)?(?:opened|sealed|worn|used|touched)|intact|wrapp\\w{2,3}|original (?:box|packaging)|tags|tried (?:it|them)|you (?:open|use|wear)",
  ),
  usable: topic(
    "usable|still work|still use",
    `(?:still|able to|can you|can't|unable to)${gap(2)}(?:work|use|function|run|get|do your|manage|turn|boot|power)\\w{0,3}|(?:un)?usable|functional|operational`,
    `(?:stop|prevent|keep|block|affect|impact|disrupt|interfer)\\w{0,3}${gap(3)}(?:work|working|job|you)|how (?:bad|badly|severe|serious|urgent)|out of action|blocked|stuck|get by|completely dead`,
  ),
  otherPerson: topic(
    "someone else|who else|other person",
    `(?:someone|somebody|anyone|anybody|who) else|(?:another|different|other|second)${gap(1)}(?:person|colleague|delegate|name|candidate)|stand[ -]in|step in|nominate|in (?:their|his|her) place`,
  ),
  permanence: topic(
    "permanent|temporary|one-off",
    "permanent\\w{0,2}|temporar\\w{1,3}|for good|one[ -](?:off|time)|(?:just|only) (?:for )?th(?:is|at)|this (?:one |order )?only|going forward|from now on|(?:default|saved|account|main) address|(?:you|'ve) moved|future",
  ),
  access: topic(
    "role|(?:what|which) (?:level|access)",
    `(?:level|kind|type|sort|tier) of (?:access|permission)s?|access level|rights|privileges|read[ -]only|viewer|editor|admin|what${gap(5)}(?:do|doing) (?:in|with|there)`,
  ),
  team: topic(
    "department|(?:which|what) team",
    "department|dept|team|division|business unit|(?:part|area) of the (?:company|business)|reparto",
  ),
  workplace: topic("(?:which|what) office", "based|located|location|work from|where do you (?:work|sit)|sede"),
  shortfall: topic(
    "not enough|shortfall|unpaid",
    "unpaid|without pay|(?:remaining|extra|other|excess|missing|additional) (?:\\w{1,6} )?days?|the (?:rest|remainder|difference)|shorten",
  ),
  authority: topic(
    "authori[sz]ed|permission|speak policyholder",
    `permission|authori\\w{2,7}|consent|behalf|(?:speak|talk|chat) (?:to|with)|(?:there|here) with you|are you (?:named|listed|on the)|(?:is|can|could|would)${gap(4)}(?:available|join|come on|come to)`,
  ),
  recognition: topic(
    "recogni[sz]e|unauthori[sz]ed",
    `(?:did|didn't|not)${gap(1)}(?:make|authori[sz]e|approve)|(?:were|was)(?:n't)? (?:\\w{1,8} )?(?:you|yours)|(?:un)?familiar|fraudulent|genuine|legitimate|unusual`,
  ),
  otherAccount: topic(
    "whose|who placed|someone else",
    `(?:another|different|other|second|older|old|previous)${gap(1)}(?:account|login|profile)s?|under (?:another|a different)|(?:who|else)${gap(1)}(?:placed?|ordered|bought)|as a guest`,
  ),
  delivery: topic("delivery|shipping", "express|expedited?|standard|courier|how (?:fast|quickly|soon)|deliver\\w{0,3}"),
  vehicle: topic("plate|registration", "plates?|reg|registration|make and model|targa"),
};

export const TOPICS: readonly Topic[] = [...Object.values(DETAILS), ...Object.values(SUBJECTS)];

const MONTH =
  "january|february|march|april|may|june|july|august|september|october|november|december" +
  "|gennaio|febbraio|marzo|aprile|maggio|giugno|luglio|agosto|settembre|ottobre|novembre|dicembre";

/**
 * Kinds of question, each with the kind of value that answers it. They are a fallback for when no phrase or topic
 * matches.
 */
export const VALUE_KINDS: readonly { readonly asked: RegExp; readonly value: RegExp }[] = [
  {
    asked: SUBJECTS.date.asked,
    value: anyOf(`\\d{1,2} (?:${MONTH})|(?:${MONTH}) \\d{1,2}|\\d{4}-\\d\\d-\\d\\d|today|tomorrow|oggi|domani`),
  },
  {
    asked: SUBJECTS.length.asked,
    value: anyOf("\\w{1,6} (?:nights?|days?|weeks?|months?|hours|nott[ei]|giorn[oi]|settiman[ae])"),
  },
  { asked: SUBJECTS.amount.asked, value: /[$€£] ?\d|\d ?(?:[$€£]|euro|dollar|pound)/ },
  { asked: anyOf("what time|which time|che ora|orario"), value: /\d[:.]\d\d\b(?<![$€£]\d{1,9}\.\d\d)|\d ?[ap]m\b/ },
  { asked: anyOf("how many|quantity|quant[ie]"), value: /(?:^| )(?:\d{1,3}|two|three|four|five|six|due|tre) [a-z]/ },
  { asked: anyOf("(?:number|id|reference|code|numero|codice)"), value: /\b[a-z]{1,4}-[a-z]{0,12}\d|\d{6}/ },
];
