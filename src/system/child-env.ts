/** What a program that trustchain starts may see of its environment. */

const WITHHELD = /^TRUSTCHAIN_(?:KEY|PASSPHRASE_FILE|LEDGER|RECORDER)$/i;

const alsoWithheld = new Set<string>();

/** For a variable that is a secret only when trustchain itself uses it. */
export const withhold = (name: string): void => void alsoWithheld.add(name);

/** The environment, without the settings that would let the program sign or write to the ledger. */
export function childEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !WITHHELD.test(name) && !alsoWithheld.has(name)),
  );
}
