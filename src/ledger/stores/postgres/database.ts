/** Connections to one database. Every wait is bounded, every commit is durable, and every failure is a refusal. */
import { Client, Pool, type PoolClient, type QueryResult } from "pg";
import { messageOf, Refusal } from "../../../core/base/refusal.js";
import { ledgerFailure, noLedger } from "../../ledger.js";
import type { DatabaseUrl } from "../location.js";

/** Gives the rows of the last statement. Queries that are sent together share one round trip. */
export type Query = <T>(sql: string, values?: unknown[]) => Promise<T[]>;

/** The URL's parameters of these names override them. The first is in seconds, as libpq has it; the rest in milliseconds. */
const TIMEOUTS = {
  connect_timeout: 5,
  lock_timeout: 15_000,
  /** Shorter than the wait for the lock, so that calls outlast a gate that froze while it held it. */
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

/** The driver leaves its socket open when it is the one to give up on a login, and the process could not exit. */
class TidyClient extends Client {
  constructor(...config: ConstructorParameters<typeof Client>) {
    super(...config);
    this.connection.on("error", () => this.connection.stream.destroy());
    // The query in flight fails with the same error.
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
    // Whoever poses as the server can forget a nonce, so TLS always checks its certificate.
    if (/^(?:prefer|require|verify-ca)$/.test(parameters.get("sslmode") ?? ""))
      parameters.set("sslmode", "verify-full");
    this.place = url.place;
    this.pool = new Pool({
      Client: TidyClient,
      connectionString: `${url.base}?${parameters}`,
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
    // Whatever the server's defaults, reads must see all that was committed before the lock was granted.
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
        // After the first failure the server only says that the transaction is aborted.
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

  /** The driver's error is not kept as a cause: it can carry the connection's settings. */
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
