world_state:
  lending:
    fines: { "30": 2.0, "7": 0.5 }
    leaflets:
      opening: The desk opens at nine and closes at six.
      renewals: A loan can be renewed twice unless the book is reserved.
tools:
  - { name: lend, override_description: Lends one book for three weeks. }
  - { name: write_receipt }
  - { name: search_leaflets }
  - { name: closing_time, direct_response: "We close at {hour}." }
  - { name: fetch_librarian, is_end_turn: true }
  - { name: back_office }
bot_instructions: Lend only what is asked for.
