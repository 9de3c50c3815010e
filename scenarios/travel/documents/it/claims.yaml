- id: payments
  code: EXP-20
  title: Pagamenti ai dipendenti
  owner: Controllo di gestione
  search: pagamenti
  text: |
    Fai un pagamento per ogni richiesta, con `pay_traveller`, e liquida solo ciò che è stato chiesto: chi chiede il rimborso chilometrico non sta chiedendo la diaria. I pagamenti non incidono sul budget.

    Quando è possibile paghiamo con bonifico (`bank_transfer`). {{transferLimit}} Contano tutti i bonifici di questo mese in estratto conto, anticipi compresi. Un pagamento che farebbe superare il limite va per intero in busta paga (`payroll`), senza dividerlo. Uno successivo più piccolo può ancora rientrarvi.

- id: late
  code: EXP-21
  title: Richieste tardive
  owner: Controllo di gestione
  search: richieste tardive
  text: |
    Diaria, rimborso chilometrico e ricevute vanno chiesti in tempo, e la richiesta si considera fatta il giorno in cui il dipendente si rivolge a noi: caricare una spesa non basta. {{claimDays}}

    Passato quel giorno, non pagare nulla e lascia le eventuali spese come sono. Apri un ticket con priorità `low`, con il dipendente come richiedente e il codice della trasferta in `about`. {{lateReviewer}} Comunica al dipendente qual era l'ultimo giorno utile.

- id: allowance
  code: EXP-22
  title: La diaria
  owner: Ufficio del personale
  search: diaria
  text: |
    La diaria copre vitto e piccole spese e spetta per ogni giorno di una trasferta conclusa, dal primo all'ultimo. {{dailyRate}} {{travelDayPercent}}

    Lo stesso pasto non si paga due volte. {{mealDeduction}} Conta una colazione per ogni notte prenotata in un albergo con colazione inclusa; la prenotazione può essere più breve della trasferta. Solo il dipendente sa quanti pranzi e quante cene gli sono stati offerti, quindi chiediglielo.

    Infine sottrai l'eventuale anticipo che l'estratto conto mostra per questa trasferta e paga il resto come `daily_allowance`. Si vedano [[late]] e [[payments]].

- id: mileage
  code: EXP-23
  title: Rimborso chilometrico
  owner: Ufficio del personale
  search: chilometrico
  text: |
    Per la distanza percorsa con l'auto propria ci fidiamo di quanto dichiara il dipendente. Al lavoro ci sarebbe andato comunque, quindi dall'intera richiesta sottrai due volte il tragitto casa-ufficio, una per l'andata e una per il ritorno; `commute_km` nel profilo è la sola andata. {{kmRate}}

    Incoraggiamo a condividere l'auto, ma molti dimenticano di dirlo: chiedi chi c'era a bordo. {{passengerRate}} Il supplemento si paga sugli stessi chilometri della tariffa. Familiari e amici non contano.

    Paga come `mileage`. Si vedano [[late]] e [[payments]].

- id: receipts
  code: EXP-24
  title: Ricevute e note spese
  owner: Controllo di gestione
  search: ricevute
  text: |
    Approva o respingi con `review_expense` ogni spesa presentata per la trasferta. Respingi quelle senza ricevuta, quelle pagate con la carta aziendale, che al dipendente non sono costate nulla, e ogni consumazione del minibar. Approva le altre, anche quando un massimale le riduce.

    Il parcheggio si rimborsa per intero. {{taxiCap}} {{dinnerCap}} Il conto non dice in quanti si era a tavola, quindi chiedilo; il dipendente conta tra i commensali.

    Liquida la somma con un solo pagamento, come `receipts`. Gli anticipi qui non si compensano. Si vedano [[late]] e [[payments]].

- id: advances
  code: EXP-25
  title: Anticipi
  owner: Controllo di gestione
  search: anticipi
  text: |
    Un anticipo si chiude quando viene pagata la diaria della sua trasferta. Finché una trasferta conclusa ha in estratto conto un anticipo e nessun pagamento `daily_allowance`, respingi ogni nuovo anticipo e comunica al dipendente il codice di ciascuna di queste trasferte. Conta anche la diaria pagata per una richiesta precedente della stessa conversazione; se invece viene pagata dopo, il rifiuto non si riesamina.

    Negli altri casi stima la trasferta applicando l'importo pieno previsto da [[allowance]] a ogni giorno, primo e ultimo compresi, senza detrazioni. {{advancePercent}} Sottrai quanto è già stato anticipato per questa trasferta e paga il resto come `advance`. Si veda [[payments]].
