import { z } from "zod";
import { strict } from "../../../base/schema.js";
import { quantity } from "../../../cloud/config/template.js";

const targetHint = "write a percentage above 0, such as 70%";
const amountHint = "write a whole number, or a percentage up to 100%";
const countHint = "write a whole number, 0 or more";

const count = z.int(countHint).min(0, countHint);
const amount = z.union([count, z.string().regex(/^(100|\d\d?)%$/, amountHint)], amountHint);

const workload = strict({
  cpu: quantity.describe("what each pod requests"),
  memory: quantity.describe("what each pod requests"),
  evictable: z.boolean("write true or false").describe("the pods' safe-to-evict annotation"),
  hpaTarget: z
    .string(targetHint)
    .regex(/^[1-9]\d{0,3} *%$/, targetHint)
    .transform((text) => Number.parseInt(text))
    .describe("the CPU utilisation that its HPA aims at"),
}).partial();

const budget = strict({ minAvailable: amount, maxUnavailable: amount })
  .partial()
  .refine(
    ({ minAvailable, maxUnavailable }) => minAvailable === undefined || maxUnavailable === undefined,
    "give minAvailable or maxUnavailable; either replaces what the budget has",
  );

const group = strict({
  type: z
    .string()
    .min(1)
    .describe("an instance type of the cluster or of prices.csv, or another size of one"),
  min: count,
  max: count,
}).partial();

export const changesSchema = strict({
  workloads: z.record(z.string(), workload).describe("by NAME, KIND/NAME or KIND/NAMESPACE/NAME"),
  budgets: z.record(z.string(), budget).describe("by NAME or NAMESPACE/NAME"),
  groups: z.record(z.string(), group),
})
  .partial()
  .describe("edits by name, applied before the run");

export type Changes = z.output<typeof changesSchema>;
export type WorkloadChange = z.output<typeof workload>;
export type BudgetChange = z.output<typeof budget>;
export type GroupChange = z.output<typeof group>;
