doctors: doctors.csv
patients:
  - { id: 1, name: Mina Example, born: 1984-11-02 }
  - { id: 2, name: Karl Example, born: 1971-06-19 }
cover:
  - { patient_id: 1, insurer: Northway, member_number: 9007199254740993 }
appointments:
  - { id: 1, patient_id: 1, doctor_id: 1, starts_at: 2026-03-09T10:00:00Z }
invoices:
  - { id: 1, appointment_id: 1, amount: 45 }
