# The task's own rows join the base state. With no `expect`, the right outcome is whatever the solution leaves.
request: Karl Example can't come on 12 March. Please cancel that appointment.
state:
  appointments:
    - { id: 20, patient_id: 2, doctor_id: 2, starts_at: 2026-03-12T09:00:00Z }
    - { id: 21, patient_id: 2, doctor_id: 1, starts_at: 2026-03-19T09:00:00Z }
  invoices:
    - { id: 20, appointment_id: 20, amount: 82.50 }
solution:
  - { tool: cancel, arguments: { appointment_id: 20 } }
