/** Homes with a ledger in either store, for the tests of erasing and pruning. */
import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { type Desk, newDesk, PROJECT } from "../../support/cli.js";
import { hasPostgres, sql, usePostgres } from "../../support/postgres.js";

export const SECRET = "hunter2-correct-horse";

export interface Store {
  readonly isFile: boolean;
  /** A home with the keys root, coder and stranger, and coder's token `t` as record 1. */
  fresh(grant?: string): Promise<Desk>;
  /** The home and the ledger that the first release wrote. */
  released(): Promise<Desk>;
}

function storeAt(database?: () => Promise<string>): Store {
  return {
    isFile: !database,
    async fresh(grant = "") {
      const desk = newDesk();
      desk.env.TRUSTCHAIN_LEDGER = await database?.();
      await desk.keys("root", "coder", "stranger");
      await desk.ok("audit init", `delegate --key root --to coder --action login,deploy --any-resource ${grant} -o t`);
      return desk;
    },
    async released() {
      const [desk, url] = [newDesk(), await database?.()];
      cpSync(join(PROJECT, "test/fixtures/released"), desk.folder, { recursive: true });
      for (const name of readdirSync(desk.path("home/keys"))) chmodSync(desk.path(`home/keys/${name}`), 0o600);
      if (url) await sql(url, desk.read("postgres.sql"));
      desk.env.TRUSTCHAIN_LEDGER = url;
      return desk;
    },
  };
}

export const sqlite = storeAt();

export function onEachStore(tests: (store: Store) => void) {
  describe("on SQLite", () => tests(sqlite));
  describe.runIf(hasPostgres())("on PostgreSQL", () => {
    const postgres = usePostgres();
    tests(storeAt(() => postgres.database()));
  });
}

/** Gives "allowed", or the code of the refusal. */
export async function presentFile(desk: Desk, proof: string, flags = "--root root") {
  return (await desk.json(`verify ${proof} --record --max-age 36500d ${flags}`)).error?.code ?? "allowed";
}

export async function call(desk: Desk, words: string, file = "proof.json") {
  const { status, stderr } = await desk.run(`invoke ${words} --force -o ${file}`);
  // A call that needs a human is signed all the same.
  if (status !== 0 && status !== 3) throw new Error(stderr);
  return presentFile(desk, file);
}

/** The ledger's files that hold this text. Another process reads them, since closing a file drops this one's locks on it. */
export async function filesHolding(desk: Desk, text: string, home = "home") {
  return (await desk.sh(`grep -laF -e '${text}' ${home}/ledger.db*`)).stdout.split("\n").filter(Boolean);
}

export const linesIn = (desk: Desk, name: string) => readFileSync(desk.path(name), "utf8").trimEnd().split("\n");
