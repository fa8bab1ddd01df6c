/** Creates and migrates a ledger's tables, which live in the database's `trustchain` schema. */

import { ledgerFailure, noLedger } from "../../ledger.js";
import { schemaOf, withSchema } from "../version.js";
import type { Database, Query } from "./database.js";

/** Entry `n` takes a ledger from schema version `n` to the next. Released entries never change. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE trustchain.ledger (id text NOT NULL, version integer NOT NULL);
   CREATE TABLE trustchain.records (
     seq bigint PRIMARY KEY, id text NOT NULL, agent text COLLATE "C", subtrees text NOT NULL, line text NOT NULL);
   CREATE INDEX records_by_agent ON trustchain.records (agent, seq) WHERE agent IS NOT NULL;
   CREATE TABLE trustchain.facts (key text COLLATE "C" PRIMARY KEY, value text NOT NULL)`,
];

/** Writers get this lock in the order in which they asked for it. Readers never wait for it. */
export const WRITE_LOCK = "LOCK TABLE trustchain.ledger IN EXCLUSIVE MODE";

/** This lock guards creation, when there is no table to lock yet. The number is "trustcha" in ASCII. */
const CREATION_LOCK = "SELECT pg_advisory_xact_lock(8390898194479016033)";

const IDENTITY = "SELECT id, version FROM trustchain.ledger";

export interface Identity {
  readonly id: string;
  readonly version: number;
}

interface Site {
  readonly has_schema: boolean;
  readonly has_ledger: boolean;
  readonly encoding: string;
}

const SITE = `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'trustchain') AS has_schema,
  EXISTS (SELECT FROM pg_tables WHERE schemaname = 'trustchain' AND tablename = 'ledger') AS has_ledger,
  current_setting('server_encoding') AS encoding`;

/** Creates a ledger, whole or not at all. Returns false, and changes nothing, if the database has one. */
export function createSchema(database: Database, id: string): Promise<boolean> {
  return database.transaction(`${CREATION_LOCK}; ${SITE}`, async (query: Query, rows: Site[]) => {
    const { has_schema, has_ledger, encoding } = rows[0] as Site;
    if (has_ledger) return false;
    if (encoding !== "UTF8") {
      const hint = "create the database with createdb --encoding UTF8 --template template0";
      throw ledgerFailure(database.place, `its database is in ${encoding}, and records are in UTF8`, hint);
    }
    // IF NOT EXISTS would still need the right to create schemas, which the owner of this one may lack.
    if (!has_schema) await query("CREATE SCHEMA trustchain");
    for (const step of MIGRATIONS) await query(step);
    await query("INSERT INTO trustchain.ledger VALUES ($1, $2)", [id, MIGRATIONS.length]);
    return true;
  });
}

export function checkIdentity<T extends Identity>(place: string, found: T | undefined, latest = MIGRATIONS.length): T {
  if (!found) throw noLedger(place);
  if (schemaOf(found.version) <= latest) return found;
  throw ledgerFailure(place, `its schema, version ${found.version}, is from a later release`);
}

/** Migrates the schema if it is out of date, and returns the ledger's id. It writes nothing to a current ledger. */
export async function openSchema(database: Database, migrations = MIGRATIONS): Promise<string> {
  const latest = migrations.length;
  const { id, version } = checkIdentity(database.place, (await database.query<Identity>(IDENTITY))[0], latest);
  if (schemaOf(version) === latest) return id;
  await database.transaction(`${WRITE_LOCK}; ${IDENTITY}`, async (query: Query, [locked]: Identity[]) => {
    const found = checkIdentity(database.place, locked, latest).version;
    for (const step of migrations.slice(schemaOf(found))) await query(step);
    await query("UPDATE trustchain.ledger SET version = $1", [withSchema(found, latest)]);
  });
  return id;
}
