CREATE TABLE doctors (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  speciality TEXT NOT NULL,
  fee DECIMAL(8, 2) NOT NULL CHECK (fee >= 0)
);

CREATE TABLE patients (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  born DATE NOT NULL,
  meta JSON,
  created_at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE cover (
  patient_id INTEGER NOT NULL REFERENCES patients,
  insurer TEXT NOT NULL,
  member_number INTEGER NOT NULL,
  PRIMARY KEY (patient_id, insurer)
);

CREATE TABLE appointments (
  id INTEGER PRIMARY KEY,
  patient_id INTEGER NOT NULL REFERENCES patients,
  doctor_id INTEGER NOT NULL REFERENCES doctors,
  starts_at DATETIME NOT NULL,
  status TEXT NOT NULL DEFAULT 'booked' CHECK (status IN ('booked', 'cancelled'))
);

CREATE TABLE invoices (
  id INTEGER PRIMARY KEY,
  appointment_id INTEGER NOT NULL REFERENCES appointments,
  amount DECIMAL(8, 2) NOT NULL,
  paid BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE audit_log (
  id INTEGER PRIMARY KEY,
  action TEXT NOT NULL,
  at DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);
