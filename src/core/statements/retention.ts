/** A root's word that something may leave a ledger. */
import * as v from "valibot";
import { statementType } from "../crypto/statement.js";
import { hex32, whole } from "../json/shape.js";

/** It names one record, by its number and its id, whose attachment is dropped for good. */
export const ERASURE = statementType("erasure/1", { ledger: v.string(), seq: whole, id: hex32, reason: v.string() });

export type Erasure = ReturnType<typeof ERASURE.open>;
