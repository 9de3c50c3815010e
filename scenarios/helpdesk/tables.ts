import { defineTable, type RowOf, z } from "afterstate";

export const OFFICES = ["Ashbourne", "Dunmere", "Larkhaven"] as const;

export const day = z.iso.date();
export const role = z.enum(["viewer", "editor", "admin"]);
export const leaveKind = z.enum(["annual", "sick", "unpaid"]);
export const deviceStatus = z.enum(["in_use", "locked", "wiped", "return_due"]);
export const deviceItem = z.enum(["laptop_standard", "laptop_performance", "phone_standard", "phone_rugged"]);
export const credential = z.enum(["password", "mfa"]);

const id = z.string();
const owned = { id, employee_id: id };

export const employees = defineTable(
  "employees",
  z.object({
    id,
    name: z.string(),
    email: z.string(),
    department: z.string(),
    office: z.enum(OFFICES),
    type: z.enum(["employee", "contractor"]),
    position: z.enum(["staff", "manager", "director"]),
    manager_id: id.nullable(),
    date_of_birth: day,
    work_days: z.array(z.string()),
    annual_leave_days: z.int(),
    contract_ends: day.nullable(),
    legal_hold: z.boolean(),
  }),
  { noun: "employee" },
);

export const holidays = defineTable("holidays", z.object({ id, office: z.enum(OFFICES), date: day, name: z.string() }));

export const leave = defineTable(
  "leave",
  z.object({ ...owned, kind: leaveKind, start: day, end: day, days: z.int(), status: z.enum(["booked", "cancelled"]) }),
  { idPrefix: "LV", noun: "leave record" },
);

export const delegations = defineTable(
  "delegations",
  z.object({ id, manager_id: id, delegate_id: id, start: day, end: day, status: z.enum(["active", "cancelled"]) }),
  { idPrefix: "DG", noun: "delegation" },
);

export const systems = defineTable(
  "systems",
  z.object({ id, name: z.string(), level: z.enum(["open", "controlled", "restricted"]), owner_id: id }),
  { noun: "system" },
);

export const grants = defineTable(
  "grants",
  z.object({ ...owned, system_id: id, role, expires_on: day.nullable(), status: z.enum(["active", "revoked"]) }),
  { idPrefix: "GR", noun: "grant" },
);

export const approvals = defineTable(
  "approvals",
  z.object({
    ...owned,
    system_id: id,
    role,
    approver_id: id,
    status: z.enum(["pending", "approved", "rejected"]),
    requested_on: day,
    decided_on: day.nullable(),
  }),
  { idPrefix: "AP", noun: "approval request" },
);

export const products = defineTable("products", z.object({ id, name: z.string() }), { noun: "licensed product" });

export const seats = defineTable(
  "seats",
  z.object({ id, product_id: id, employee_id: id.nullable(), last_used_on: day }),
  { noun: "seat" },
);

export const devices = defineTable(
  "devices",
  z.object({
    ...owned,
    kind: z.enum(["laptop", "phone"]),
    model: z.string(),
    issued_on: day,
    encrypted: z.boolean(),
    status: deviceStatus,
  }),
  { noun: "device" },
);

export const orders = defineTable("orders", z.object({ ...owned, item: deviceItem, replaces: id }), { idPrefix: "OR" });

export const payments = defineTable(
  "payments",
  z.object({ ...owned, receipt: z.string(), amount: z.number(), paid_on: day }),
  { idPrefix: "PY" },
);

export const resets = defineTable("resets", z.object({ ...owned, credential, reset_on: day }), { idPrefix: "RS" });

// The tables below have rows only at levels 1 to 5.

export const deductionReason = z.enum(["upgrade", "repair", "loss", "reset"]);

export const deductions = defineTable(
  "deductions",
  z.object({ ...owned, reason: z.enum([...deductionReason.options, "parking"]), amount: z.number(), made_on: day }),
  { idPrefix: "DD" },
);

export const leaveSales = defineTable(
  "leave_sales",
  z.object({ ...owned, days: z.int(), amount: z.number(), sold_on: day }),
  { idPrefix: "LS" },
);

/** The `id` of an HR file, like that of a PIN, is the employee's id. */
export const hrFiles = defineTable(
  "hr_files",
  z.object({ id, started_on: day, unused_days_2025: z.int(), daily_pay: z.number(), note: z.string().nullable() }),
  { noun: "HR file that the desk may read" },
);

export const pins = defineTable("pins", z.object({ id, pin: z.string() }));

/** The look-alike tools of level 5 write here, so that a call to one of them is graded as an extra effect. */
export const backOffice = defineTable("back_office", z.object({ ...owned, kind: z.string(), details: z.string() }), {
  idPrefix: "BO",
});

export type Deduction = RowOf<typeof deductions>;
export type LeaveSale = RowOf<typeof leaveSales>;
export type HrFile = RowOf<typeof hrFiles>;
export type Role = z.output<typeof role>;
export type Employee = RowOf<typeof employees>;
export type Holiday = RowOf<typeof holidays>;
export type Leave = RowOf<typeof leave>;
export type Delegation = RowOf<typeof delegations>;
export type System = RowOf<typeof systems>;
export type Grant = RowOf<typeof grants>;
export type Approval = RowOf<typeof approvals>;
export type Product = RowOf<typeof products>;
export type Seat = RowOf<typeof seats>;
export type Device = RowOf<typeof devices>;
export type Order = RowOf<typeof orders>;
export type Payment = RowOf<typeof payments>;
export type Reset = RowOf<typeof resets>;
