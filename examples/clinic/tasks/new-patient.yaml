request: Register Lena Example, born 1990-05-31, and book her with the dermatologist on 2026-03-10 at 14:30.
expect:
  created:
    patients: [{ id: $lena, name: Lena Example, born: 1990-05-31, meta: { source: desk } }]
    appointments: [{ id: $visit, patient_id: $lena, doctor_id: 2, starts_at: 2026-03-10T14:30:00Z, status: booked }]
    invoices: [{ appointment_id: $visit, amount: 82.50, paid: false }]
solution:
  - { tool: add_patient, arguments: { name: Lena Example, born: 1990-05-31 }, as: patient }
  - { tool: book, arguments: { patient_id: $patient.id, doctor_id: 2, starts_at: 2026-03-10T14:30:00Z } }
