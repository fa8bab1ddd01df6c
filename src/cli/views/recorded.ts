/** Where a command recorded something. A ledger's place never holds its password. */

import type { Ledger } from "../../ledger/index.js";

/** As `--json` gives it: the record's number, and the ledger's id and place. All are null if nothing was recorded. */
export interface Receipt {
  readonly record: number | null;
  readonly ledger: string | null;
  readonly place: string | null;
}

export const UNRECORDED: Receipt = { record: null, ledger: null, place: null };

/** A ledger, or a served gate. */
export type Where = Pick<Ledger, "id" | "place">;

export const ledgerJson = ({ id, place }: Where): Omit<Receipt, "record"> => ({ ledger: id, place });

export const receiptOf = (ledger: Where, record: number): Receipt => ({ record, ...ledgerJson(ledger) });

export function receiptLines({ record, place }: Receipt = UNRECORDED): string[] {
  return record === null ? [] : [`it is record ${record} of the ledger at ${place}`];
}
