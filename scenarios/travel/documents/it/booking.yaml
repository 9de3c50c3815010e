- id: flights
  code: BKG-10
  title: Prenotare i voli
  owner: Ufficio viaggi
  search: prenotiamo voli
  text: |
    Prenota il volo più economico del primo giorno di trasferta che rispetti entrambe le condizioni seguenti. Scali e compagnia non contano, e a un bagaglio non incluso non si rimedia mai acquistandolo a parte.

    Primo: il dipendente deve arrivare in tempo. La scheda della trasferta non riporta il primo appuntamento, quindi chiedi a che ora è. {{arrivalMargin}} Secondo: conta le notti tra il primo e l'ultimo giorno della trasferta. {{bagNights}}

    {{fareCap}} La parte di tariffa oltre il massimale è a carico del dipendente. La quota aziendale si paga con il credito voli del dipendente fin dove basta: il saldo è dato da tutti i crediti in estratto conto, di qualsiasi anno o compagnia, meno tutti gli addebiti con pagante `flight_credit`. Registra ogni parte come `fare`, con pagante `flight_credit`, `company` e `traveller`.

    Prima di indicare il totale controlla [[budget]] e aggiungi quanto previsto da [[fees]].

- id: connections
  code: BKG-11
  title: Coincidenze
  owner: Ufficio viaggi
  search: coincidenze
  text: |
    Due voli con cambio sono due biglietti distinti e {nessuna compagnia aspetta l'altra|una coincidenza persa è a nostre spese}. Per quanto il dipendente dica di saper correre, il margine va rispettato. {{connectionMinutes}}

    Prenota la coppia che nel complesso costa meno. Per il resto vale [[flights]]: se serve il bagaglio da stiva devono includerlo entrambe le tariffe, e la somma delle due conta come un solo viaggio, con un solo massimale e una sola serie di addebiti. A chi può arrivare a qualsiasi ora non occorre chiedere dell'appuntamento.

- id: hotels
  code: BKG-12
  title: Prenotare gli alberghi
  owner: Ufficio viaggi
  search: alberghi
  text: |
    Prenota l'albergo più economico tra quelli con le stelle richieste e raggiungibili in tempo, dal primo all'ultimo giorno della trasferta, salvo che il dipendente voglia meno notti. È già capitato che qualcuno restasse fuori a mezzanotte, quindi controlla il volo della trasferta. {{transferMinutes}} Arrivare esattamente all'ora di `latest_check_in` va bene; più tardi no, anche se il dipendente è disposto a rischiare.

    {{nightlyCap}} Una camera più cara si può comunque prenotare, e il dipendente paga la differenza per ogni notte. Registra entrambe le parti come `hotel`. Il credito voli non vale per gli alberghi.

    Prima di indicare il totale controlla [[budget]] e aggiungi quanto previsto da [[fees]].

- id: changes
  code: BKG-13
  title: Cambi di volo
  owner: Ufficio viaggi
  search: cambi
  text: |
    {{changeNotice}} Vale anche per i biglietti rimborsabili. Passato quel giorno, respingi la richiesta e comunica qual era l'ultimo giorno utile; non aggirare il termine annullando e riprenotando.

    Con `change_flight` sposta il biglietto sul volo più economico della stessa compagnia nel nuovo giorno, quali che siano orario, bagaglio e condizioni. Non toccare le date della trasferta né l'eventuale albergo: se ne occupa la pianificazione.

    Il costo del cambio è quanto il nuovo volo costa in più rispetto al prezzo pagato (`price` della prenotazione), più la penale. Un volo meno caro non dà diritto a rimborsi. {{changeFee}} Se il volo attuale è rimborsabile, la penale non si applica. Registra il costo come `change`, a carico dell'azienda o ripartito secondo [[personal]]. Massimale e credito voli qui non contano.

    Prima di indicare il totale controlla [[budget]] e aggiungi quanto previsto da [[fees]].

- id: cancelling
  code: BKG-14
  title: Annullamenti di trasferte
  owner: Ufficio viaggi
  search: annullamenti
  text: |
    Annulla ogni prenotazione della trasferta, comprese quelle non rimborsabili, e poi la trasferta stessa. Quanto si recupera va calcolato prenotazione per prenotazione, sul prezzo pagato (`price`).

    Un biglietto rimborsabile è rimborsato per intero. {{creditPercent}} Un soggiorno non rimborsabile è perso. Uno rimborsabile è rimborsato per intero se annullato in tempo, altrimenti al netto della penale. {{freeCancelDays}} {{hotelPenalty}}

    Registra tutti i rimborsi in un'unica voce `refund` con pagante `company` ed emetti un unico credito voli. Entrambi sono disponibili già per la richiesta successiva. La loro somma è il totale recuperato, cioè la cifra che il dipendente deve accettare.

    La perdita è tutto ciò che è stato pagato meno il totale recuperato. Se il motivo è di lavoro non si registra. Se è personale, registra la quota del dipendente come `cancellation`, con pagante `traveller`: si veda [[personal]]. Quella quota non modifica né il rimborso né il totale recuperato.

- id: upgrades
  code: BKG-15
  title: Upgrade in business class
  owner: Ufficio del personale
  search: upgrade
  text: |
    Tutti vengono prenotati in economy e possono chiedere l'upgrade in seguito. {{upgradeMinutes}} Fa fede l'orario, dalla partenza all'arrivo; tutte le nostre destinazioni europee hanno lo stesso fuso. Su un volo più breve respingi la richiesta anche se il dipendente si offre di pagare, e comunicagli in minuti la durata minima che vale nel suo caso.

    {{upgradePercent}} Si intende il `price` della prenotazione, non la tariffa di oggi. Chi paga lo stabilisce [[comfort]].

- id: bags
  code: BKG-16
  title: Bagagli aggiuntivi
  owner: Ufficio viaggi
  search: bagagli
  text: |
    Chi viaggia ci dice quanti bagagli porta, non quanti ne deve acquistare. Un volo con `checked_bag` ne include uno, quindi aggiungi e addebita solo gli altri, con `add_bags`. {{bagPrice}} Chi paga lo stabilisce [[comfort]].
