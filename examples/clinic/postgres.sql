CREATE TABLE doctors (
  id serial PRIMARY KEY,
  name text NOT NULL,
  speciality text NOT NULL,
  fee numeric(8, 2) NOT NULL CHECK (fee >= 0)
);

CREATE TABLE patients (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  name text NOT NULL,
  born date NOT NULL,
  meta jsonb,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE cover (
  patient_id bigint NOT NULL REFERENCES patients,
  insurer text NOT NULL,
  member_number bigint NOT NULL,
  PRIMARY KEY (patient_id, insurer)
);

CREATE TABLE appointments (
  id serial PRIMARY KEY,
  patient_id bigint NOT NULL REFERENCES patients,
  doctor_id integer NOT NULL REFERENCES doctors,
  starts_at timestamptz NOT NULL,
  status text NOT NULL DEFAULT 'booked' CHECK (status IN ('booked', 'cancelled'))
);

CREATE TABLE invoices (
  id serial PRIMARY KEY,
  appointment_id integer NOT NULL REFERENCES appointments,
  amount numeric(8, 2) NOT NULL,
  paid boolean NOT NULL DEFAULT false
);

CREATE TABLE audit_log (
  id serial PRIMARY KEY,
  action text NOT NULL,
  at timestamptz NOT NULL DEFAULT now()
);
