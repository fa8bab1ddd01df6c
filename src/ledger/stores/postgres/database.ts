/**
 * Manages the connections to one database. Every wait has a timeout, every commit reaches the disk, and every failure
 * becomes a refusal.
 */
import { Client, Pool, type PoolClient, type QueryResult } from "pg";
import { messageOf, Refusal } from "../../../core/base/refusal.js";
import { ledgerFailure, noLedger } from "../../ledger.js";
import type { DatabaseUrl } from "../location.js";
import { takeTls } from "./tls.js";

/** Runs SQL and returns the rows of its last statement. Queries that are sent together share one round trip. */
export type Query = <T>(sql: string, values?: unknown[]) => Promise<T[]>;

/**
 * The default timeouts, which URL parameters of the same names override. The first is in seconds, as in libpq, and the
 * others are in milliseconds.
 */
const TIMEOUTS = {
  connect_timeout: 5,
  lock_timeout: 15_000,
  /**
   * This is shorter than the wait for the lock. If a gate hangs while it holds the lock, the server releases the lock
   * before the waiting calls give up.
   */
  idle_in_transaction_session_timeout: 10_000,
};

const UNDEFINED_SCHEMA = "3F000";
const UNDEFINED_TABLE = "42P01";
const LOCK_NOT_AVAILABLE = "55P03";

export const ignore = (): void => undefined;

function takeTimeout(parameters: URLSearchParams, name: keyof typeof TIMEOUTS): number {
  const given = parameters.get(name) ?? String(TIMEOUTS[name]);
  parameters.delete(name);
  if (/^[1-9]\d{0,5}$/.test(given)) return Number(given);
  throw new Refusal("usage", `the ledger's ${name} must be a whole number from 1 to 999999`);
}

/**
 * When the driver itself abandons a login, it leaves its socket open, which stops the process from exiting. This client
 * closes it.
 */
class TidyClient extends Client {
  constructor(...config: ConstructorParameters<typeof Client>) {
    super(...config);
    this.connection.on("error", () => this.connection.stream.destroy());
    // This error can be ignored, because the running query fails with the same one.
    this.on("error", ignore);
  }
}

export class Database {
  readonly place: string;
  private readonly pool: Pool;
  private readonly begin: string;

  constructor(url: DatabaseUrl) {
    const parameters = new URLSearchParams(url.parameters);
    const connect = 1000 * takeTimeout(parameters, "connect_timeout");
    const lock = takeTimeout(parameters, "lock_timeout");
    const idle = takeTimeout(parameters, "idle_in_transaction_session_timeout");
    const tls = takeTls(url, parameters);
    this.place = url.place;
    this.pool = new Pool({
      Client: TidyClient,
      connectionString: `${url.base}?${parameters}`,
      ...tls,
      fallback_application_name: "trustchain",
      pipeline: true,
      max: 4,
      connectionTimeoutMillis: connect,
      query_timeout: lock + connect,
      idleTimeoutMillis: 60_000,
      allowExitOnIdle: true,
    });
    // An idle connection that breaks is dropped, and the next query makes another.
    this.pool.on("error", ignore);
    // A writer must see everything that was committed before it got the lock, whatever the server's default isolation
    // level is.
    this.begin = `BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL lock_timeout = ${lock};
      SET LOCAL idle_in_transaction_session_timeout = ${idle};
      SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') <> 'remote_apply'`;
  }

  readonly query: Query = (sql, values) => this.send(this.pool, sql, values);

  /**
   * Runs `work` in a transaction, and resolves once that is durable. `opening` is SQL that travels with the BEGIN, and
   * `work` is given its rows. A query that `work` does not wait for travels with the COMMIT, and must succeed too.
   */
  async transaction<R, T>(opening: string, work: (query: Query, opened: R[]) => Promise<T>): Promise<T> {
    const client = await this.guarded(() => this.pool.connect());
    let failure: unknown;
    const lost = (error: Error): void => {
      failure ??= this.refusalOf(error);
    };
    client.on("error", lost);
    const query: Query = (sql, values) =>
      this.send<never>(client, sql, values).catch((error) => {
        // Keep the first failure. For later queries, the server says only that the transaction is aborted.
        failure ??= error;
        throw failure;
      });
    try {
      const value = await work(query, await query<R>(`${this.begin}; ${opening}`));
      await query("COMMIT");
      if (failure) throw failure;
      return value;
    } catch (error) {
      if (!failure) await query("ROLLBACK").catch(ignore);
      throw error;
    } finally {
      client.off("error", lost);
      client.release(failure !== undefined);
    }
  }

  async close(): Promise<void> {
    if (!this.pool.ending) await this.pool.end();
  }

  private async send<T>(to: Pool | PoolClient, sql: string, values?: unknown[]): Promise<T[]> {
    const results: QueryResult | QueryResult[] = await this.guarded(() => to.query(sql, values));
    return ([results].flat().at(-1) as QueryResult).rows;
  }

  private async guarded<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw this.refusalOf(error);
    }
  }

  /**
   * The refusal does not keep the driver's error as its cause, because that error can hold the connection's settings.
   */
  private refusalOf(error: unknown): Refusal {
    const { code } = error as { code?: string };
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    if (code === UNDEFINED_SCHEMA || code === UNDEFINED_TABLE) return noLedger(this.place);
    if (code === LOCK_NOT_AVAILABLE) return ledgerFailure(this.place, "another writer has held its lock for too long");
    if (cause.includes("client password must be")) {
      return ledgerFailure(this.place, "the server wants a password", "give it in PGPASSWORD, or in the URL");
    }
    return ledgerFailure(this.place, cause);
  }
}
