- id: candidates
  code: GEN-30
  title: Viaggi dei candidati
  owner: Ufficio del personale
  from_level: 2
  text: |
    Chi viene a un colloquio non è un dipendente e l'ufficio viaggi non prenota per lui. La selezione del personale rimborsa il treno in seconda classe, o un volo fino a 120 €, e una notte fino a 90 €. Nessuna di queste cifre vale per le trasferte dei dipendenti.

- id: insurance
  code: GEN-31
  title: Assicurazione di viaggio
  owner: Servizio prevenzione
  from_level: 3
  text: |
    Ogni trasferta approvata è assicurata da porta a porta. Bagagli smarriti, spese mediche e ritardi oltre i 240 minuti si denunciano all'assicuratore entro 30 giorni, con il modulo sulla intranet. L'ufficio viaggi non liquida né inoltra queste pratiche.

- id: secondments
  code: GEN-32
  title: Distacchi di lunga durata
  owner: Ufficio del personale
  from_level: 3
  text: |
    Una permanenza di oltre 60 giorni è un distacco, non una trasferta. L'ufficio del personale affitta un alloggio e versa 38 € al giorno al posto della diaria, con un volo di rientro al mese. I distacchi non compaiono mai tra le trasferte.

- id: fleet
  code: GEN-33
  title: Auto aziendali
  owner: Controllo di gestione
  from_level: 3
  text: |
    Le auto aziendali si prenotano in portineria e hanno la carta carburante, quindi non danno diritto al rimborso chilometrico. Ai reparti si imputano 0,28 € al chilometro: è un valore contabile, che non viene mai pagato a nessuno.

- id: events
  code: GEN-34
  title: Prenotazioni di gruppo per eventi
  owner: Ufficio viaggi
  from_level: 3
  text: |
    Quando almeno dieci persone vanno allo stesso evento, la segreteria eventi tratta un blocco di camere e di posti. Quei contratti hanno condizioni proprie, di solito annullamento gratuito fino a 21 giorni prima e caparra del 20%, che non valgono per le prenotazioni di una trasferta individuale.

- id: loyalty
  code: GEN-35
  title: Programmi fedeltà delle compagnie
  owner: Ufficio viaggi
  from_level: 3
  text: |
    Le miglia accumulate restano al dipendente. Miglia e status non decidono mai quale volo prenotiamo e non sono credito voli. Un upgrade pagato in miglia è una faccenda privata tra il dipendente e la compagnia.

- id: cards
  code: GEN-36
  title: Carte aziendali
  owner: Controllo di gestione
  from_level: 3
  text: |
    La carta è rilasciata a chi viaggia più di sei volte l'anno, con un limite di 1500 € al mese applicato dalla banca, che non ha nulla a che vedere con il budget o con il limite dei bonifici. Lo smarrimento va segnalato prima di tutto alla banca, a qualsiasi ora.

- id: emissions
  code: GEN-37
  title: Rendicontazione delle emissioni
  owner: Servizio prevenzione
  from_level: 3
  text: |
    Una volta l'anno rendicontiamo le emissioni dei voli, a partire dalle prenotazioni in archivio. Un posto in business pesa il 150% di uno in economy. I dati servono solo al rapporto: non comportano addebiti e non incidono sulla scelta del volo.

- id: emergencies
  code: GEN-38
  title: Emergenze all'estero
  owner: Servizio prevenzione
  from_level: 3
  text: |
    Chi si ammala, subisce un furto o resta bloccato chiama il numero di assistenza riportato sul badge. Il fornitore può spendere subito fino a 2000 € e fattura direttamente al servizio prevenzione. Nulla di tutto ciò si registra sulla trasferta.

- id: canteen
  code: GEN-39
  title: Buoni pasto
  owner: Ufficio del personale
  from_level: 3
  text: |
    Per ogni giorno lavorato in sede spetta un buono pasto da 8 €. Per i giorni di trasferta l'ufficio paghe li sospende da sé, quindi non vanno detratti dalla diaria.

- id: contractors
  code: GEN-40
  title: Viaggi dei consulenti
  owner: Controllo di gestione
  from_level: 3
  text: |
    I consulenti organizzano da sé i propri viaggi e li espongono in fattura, con alberghi fino a 105 € a notte e 0,25 € al chilometro. Non hanno profilo né PIN. Le loro tariffe sono contrattuali e non valgono mai per i dipendenti.

- id: retention
  code: GEN-41
  title: Conservazione dei dati
  owner: Sistemi informativi
  from_level: 3
  text: |
    Estratti conto e ricevute si conservano per dieci anni. Gli itinerari delle trasferte meno recenti vengono archiviati, per cui una trasferta può mostrare addebiti e nessuna prenotazione. Quegli addebiti sono corretti così e contano come tutti gli altri.
