/** Opens a ledger by its location: a file or a `postgres://` URL. A store's driver is loaded only when it is used. */
import { resolve } from "node:path";
import { type Ledger, newLedgerId } from "../ledger.js";
import { databaseUrl } from "./location.js";

/** Opens a ledger that exists. It never creates one: a typo must not reset every nonce and budget. */
export async function openLedger(location: string): Promise<Ledger> {
  const url = databaseUrl(location);
  return url
    ? (await import("./postgres/store.js")).openPostgresLedger(url)
    : (await import("./sqlite.js")).openSqliteLedger(resolve(location));
}

/** Creates an empty ledger. Returns false, and changes nothing, if there is one already. */
export async function createLedger(location: string, id: string = newLedgerId()): Promise<boolean> {
  const url = databaseUrl(location);
  return url
    ? (await import("./postgres/store.js")).createPostgresLedger(url, id)
    : (await import("./sqlite.js")).createSqliteLedger(resolve(location), id);
}

/** A location as a message may show it. */
export function placeOf(location: string): string {
  return databaseUrl(location)?.place ?? resolve(location);
}
