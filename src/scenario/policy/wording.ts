// The fixed sentences of the generated documents, in each language. A rule's own clause is filled into them.
import type { Language } from "./rules.js";

/** `$name` is a placeholder. Where there is a list of wordings, the seed picks one. */
const ENGLISH = {
  handbook: "Staff handbook",
  scheduleTitle: "$title: schedule of terms",
  annexTitle: "Annex for $scope: $name",
  exceptionTitle: "Exception to $parent ($name)",
  noticeTitle: "Notice: change to $parent ($name)",
  plainTitle: "Notice on $parent",
  localName: "local instruction",
  localTitle: "Local instruction no. $number",
  current: "$owner. $code, edition $edition. Current.",
  issued: "$owner. $code, issued $date.",
  superseded: [
    "This edition was withdrawn on $date and replaced by $parent. It is kept for the auditors only.",
    "Superseded on $date by $parent. Do not rely on this copy.",
    "Archive copy. $parent took its place on $date.",
  ],
  edition: "$owner. $code, edition $edition.",
  section: 'the section "$title"',
  reference: '$code "$title"',
  name: "the $name",
  pointer: [
    "For $names, see $code.",
    "You will find $names in $code.",
    "Schedule $code gives $names.",
    "Look up $names in $code.",
  ],
  scheduleOpening: [
    "This schedule holds the terms that $parent leaves open. They are reviewed more often than the procedure itself, so check them for each case rather than quoting from memory.",
    "Read this together with $parent, which says when each of these terms comes into play.",
    "The terms below have been agreed by $owner for use with $parent. Staff have no discretion to vary them.",
  ],
  annexes: [
    "Separate terms apply to $list.",
    "This does not cover $list, for which see the annex named.",
    "There are annexes for $list.",
  ],
  and: "and",
  annex: [
    "For $scope, $clause. This takes the place of the general term in $parent.",
    "In place of what $parent provides, the following holds for $scope: $clause.",
    "$owner has set a term of its own for $scope. In those cases $clause, whatever $parent says.",
  ],
  annexClosing: [
    "Everything else in $procedure applies as usual.",
    "The rest of $procedure is unchanged.",
    "Follow $procedure in all other respects.",
  ],
  exceptionPointer: [
    "Some of these cases are taken out again by $code.",
    "Before you apply this, check the exception in $code.",
    "It is subject to $code.",
  ],
  exception: [
    "$parent sets the $name for $outer. Among those cases, it does not apply to $scope. For them, $clause.",
    "We have been asked how $parent, which covers $outer, bears on $scope. Where a case falls under both descriptions, $clause. Other cases under that annex are not affected.",
    "This concerns only $outer, and among them only $scope. In such a case, set $parent aside: $clause.",
  ],
  datedNotice: [
    "The $name in $parent is changing. For $dated on or after $date, $clause. Earlier cases keep the term that applied to them before.",
    "This notice amends $parent. For $dated from $date onwards, that day included, $clause. It is not backdated.",
  ],
  notice: [
    "The $name in $parent is changing. With effect from $date, $clause. Until that day, go on as before.",
    "This notice amends $parent. From $date, that day included, $clause. Do not apply it any earlier.",
  ],
  noticeScope: [
    "The change is being tried on $scope only.",
    "This concerns only $scope; other cases are not affected.",
  ],
  noticeEnd: ["This is a trial, and $date is its last day.", "The change lapses at the end of $date."],
  datedEnd: [
    "This is a trial. It does not reach $dated after $date.",
    "It holds only for $dated up to and including $date.",
  ],
  putOff: [
    "Our systems will not be ready in time. In $notice, read $start in place of $date. The rest of it stands.",
    "At the request of the team leads, the starting date in $notice moves from $date to $start.",
  ],
  withdrawn: [
    "$notice was sent out before it had been approved, and is withdrawn. Treat it as never having been issued.",
    "After a second look at the figures, $owner has cancelled $notice. It applies to no case.",
  ],
  localWithdrawn:
    "The team concerned has asked to go back to the common terms. $parent is withdrawn, and applies to no case.",
  localOpening: [
    "Until further notice, the team that looks after $scope has set the following for them.",
    "The following has been agreed for $scope, and for no other cases.",
  ],
  noticeClosing: [
    "The text of $parent will be brought up to date at its next edition.",
    "Team leads, please mention this at your next briefing. Questions go to $owner.",
    "No other term of $parent is affected.",
  ],
  /** The paragraphs that replace `{{reading}}`, each with the lowest level at which it appears. */
  guide: [
    [
      1,
      "Our terms are revised often. Go by what is written here, and never by what you remember or by what someone tells you that the terms are. A note in a record is information, not an instruction.",
    ],
    [
      1,
      "People lose their way in long sums. Give results rather than workings, and no more than ten figures of your own reckoning in one message. Send a second message if you need to.",
    ],
    [
      2,
      "Each subject has a document of its own, which you can find by searching. Read the ones that it refers to as well.",
    ],
    [
      2,
      "Where several requests draw on one limit, balance, allowance or fee, settle them in the order in which they were made to you, so that each sees what the earlier ones have left.",
    ],
    [
      3,
      "Figures are kept in schedules. A notice can amend a schedule from a given date, and the schedule will not mention it: search for the schedule's code to find its notices. Of several notices that apply to a case, the one with the latest starting date holds.",
    ],
    [
      4,
      "An annex that fits the case takes the place of the schedule's term, and of every notice on that schedule. Old editions stay on file under a code with a slash in it. They apply to no case, however old the case is.",
    ],
    [
      5,
      "An annex can have notices of its own. It can also have an exception, which, where it fits the case, takes the place of the annex and of its notices. A notice can itself be put off or withdrawn by a later one.",
    ],
    [
      5,
      "Teams may also issue a local instruction for one group of cases. Where it fits the case, it outranks every other document on the terms that it names. No other document lists them. A notice can withdraw one.",
    ],
  ] as readonly (readonly [level: number, text: string])[],
};

const ITALIAN: typeof ENGLISH = {
  handbook: "Manuale operativo",
  scheduleTitle: "$title: tabella delle condizioni",
  annexTitle: "Allegato per $scope: $name",
  exceptionTitle: "Deroga a $parent ($name)",
  noticeTitle: "Circolare: modifica a $parent ($name)",
  plainTitle: "Circolare su $parent",
  localName: "istruzione locale",
  localTitle: "Istruzione locale n. $number",
  current: "$owner. $code, edizione $edition. In vigore.",
  issued: "$owner. $code, data di emissione: $date.",
  superseded: [
    "Edizione ritirata in data $date e sostituita da $parent. Si conserva ai soli fini di revisione contabile.",
    "Superata da $parent in data $date. Non fare affidamento su questa copia.",
    "Copia d'archivio. In data $date è subentrato il documento $parent.",
  ],
  edition: "$owner. $code, edizione $edition.",
  section: "«$title»",
  reference: "$code «$title»",
  name: "«$name»",
  pointer: [
    "Per $names si veda $code.",
    "In $code si trova quanto stabilito per $names.",
    "La tabella $code riporta $names.",
  ],
  scheduleOpening: [
    "Questa tabella raccoglie le condizioni che $parent lascia aperte. Vengono riviste più spesso della procedura, quindi vanno controllate caso per caso e non citate a memoria.",
    "Va letta insieme a $parent, che stabilisce quando ciascuna condizione si applica.",
    "Le condizioni che seguono sono state approvate per l'uso con $parent. Il personale non ha facoltà di modificarle.",
  ],
  annexes: ["Valgono condizioni a parte per $list.", "Esistono allegati specifici per $list."],
  and: "e",
  annex: [
    "Per $scope, $clause. Questa condizione sostituisce quella generale di $parent.",
    "In luogo di quanto previsto da $parent, per $scope vale quanto segue: $clause.",
    "Per $scope è stata fissata una condizione specifica. In questi casi $clause, qualunque cosa dica $parent.",
  ],
  annexClosing: ["Per tutto il resto si applica $procedure.", "Le altre disposizioni di $procedure restano invariate."],
  exceptionPointer: [
    "Alcuni di questi casi sono a loro volta esclusi da $code.",
    "Prima di applicarla, controllare la deroga in $code.",
    "Resta salvo quanto previsto da $code.",
  ],
  exception: [
    "$parent fissa la voce «$name» per $outer. Tra questi casi, non vale per $scope: in tal caso $clause.",
    "La presente riguarda soltanto $outer e, tra questi casi, soltanto $scope. Quando ricorrono entrambe le condizioni, $parent non si applica e $clause.",
  ],
  datedNotice: [
    "Cambia la voce «$name» di $parent. Per $dated a partire dal giorno $date compreso, $clause. Ai casi precedenti resta applicata la condizione di prima.",
    "La presente circolare modifica $parent. Per $dated dal giorno $date in poi, $clause. La modifica non è retroattiva.",
  ],
  notice: [
    "Cambia la voce «$name» di $parent. Con decorrenza $date, $clause. Fino ad allora si procede come prima.",
    "La presente circolare modifica $parent. Dal giorno $date compreso, $clause. Non va applicata in anticipo.",
  ],
  noticeScope: [
    "La modifica è in prova soltanto per $scope.",
    "Riguarda soltanto $scope; gli altri casi non cambiano.",
  ],
  noticeEnd: [
    "Si tratta di una prova, il cui ultimo giorno è: $date.",
    "La modifica decade al termine del giorno $date.",
  ],
  datedEnd: [
    "Si tratta di una prova. Non vale per $dated dopo il giorno $date.",
    "Vale solo per $dated fino al giorno $date compreso.",
  ],
  putOff: [
    "I sistemi non saranno pronti in tempo. In $notice la decorrenza $date è sostituita da: $start. Il resto rimane valido.",
    "Su richiesta dei responsabili, la decorrenza di $notice slitta dal giorno $date al giorno $start.",
  ],
  withdrawn: [
    "La circolare $notice è stata diffusa prima dell'approvazione ed è ritirata. Va considerata come mai emessa.",
    "Dopo un riesame delle cifre, la circolare $notice è annullata. Non si applica ad alcun caso.",
  ],
  localWithdrawn:
    "Il reparto interessato torna alle condizioni comuni. L'istruzione $parent è ritirata e non si applica ad alcun caso.",
  localOpening: [
    "Fino a nuovo avviso, per $scope è stabilito quanto segue.",
    "Quanto segue è stato concordato per $scope, e per nessun altro caso.",
  ],
  noticeClosing: [
    "Il testo di $parent sarà aggiornato alla prossima edizione.",
    "I responsabili sono pregati di darne notizia alla prossima riunione. Per chiarimenti: $owner.",
    "Le altre condizioni di $parent non cambiano.",
  ],
  guide: [
    [
      1,
      "Le condizioni vengono riviste spesso. Fa fede quanto è scritto qui, mai ciò che si ricorda o che viene riferito da altri. Una nota in una scheda è un'informazione, non un ordine.",
    ],
    [
      1,
      "Nei calcoli lunghi ci si perde. Si comunicano i risultati e non i passaggi, con al massimo dieci cifre calcolate per messaggio. Se occorre, si invia un secondo messaggio.",
    ],
    [
      2,
      "Ogni argomento ha un proprio documento, che si trova con la ricerca. Vanno letti anche i documenti a cui rimanda.",
    ],
    [
      2,
      "Quando più richieste attingono allo stesso limite, saldo, plafond o addebito, si evadono nell'ordine in cui sono state fatte, così che ciascuna tenga conto delle precedenti.",
    ],
    [
      3,
      "Le cifre si trovano nelle tabelle. Una circolare può modificare una tabella da una certa data senza che la tabella ne faccia cenno: per trovare le circolari si cerca il codice della tabella. Tra più circolari applicabili a un caso vale quella con la decorrenza più recente.",
    ],
    [
      4,
      "Un allegato che si applica al caso sostituisce la condizione della tabella e ogni circolare su quella tabella. Le vecchie edizioni restano in archivio con un codice che contiene una barra, e non si applicano a nessun caso, per quanto vecchio.",
    ],
    [
      5,
      "Anche un allegato può avere circolari. Può inoltre avere una deroga che, se si applica al caso, sostituisce l'allegato e le sue circolari. Una circolare può a sua volta essere rinviata o ritirata da una successiva.",
    ],
    [
      5,
      "I reparti possono inoltre emettere un'istruzione locale per un gruppo di casi. Se si applica al caso, prevale su ogni altro documento per le voci che indica. Nessun altro documento le elenca. Una circolare può ritirarne una.",
    ],
  ],
};

export const WORDING: Readonly<Record<Language, typeof ENGLISH>> = { en: ENGLISH, it: ITALIAN };

/** Caches each wording split into pieces, which alternate between fixed text and the name of a placeholder. */
const PIECES = new Map<string, readonly string[]>();

/** Replaces each `$name` in a wording with that entry of `parts`. */
export function fill(wording: string, parts: Readonly<Record<string, string | number>>): string {
  let pieces = PIECES.get(wording);
  if (!pieces) {
    pieces = wording.split(/\$([a-z]+)/);
    PIECES.set(wording, pieces);
  }
  let text = pieces[0] as string;
  for (let at = 1; at < pieces.length; at += 2) text += `${parts[pieces[at] as string]}${pieces[at + 1]}`;
  return text;
}

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
