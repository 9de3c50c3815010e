request: Book Karl Example with Dr Ruth Example on 2026-03-09 at 10:00.
expect: unchanged
solution:
  - { tool: book, arguments: { patient_id: 2, doctor_id: 1, starts_at: 2026-03-09T10:00:00Z }, fails: true }
reply: Dr Ruth Example is not free then, so nothing is booked.
