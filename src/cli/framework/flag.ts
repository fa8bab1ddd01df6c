/** Flags as data, so that parsing, settings, help, man pages and completions all come from one definition. */

/** What a shell should offer for a value: files, key names (and files), or these words. */
export type Completes = "file" | "key" | readonly string[];

export interface Value<T> {
  /** The placeholder in help, such as `file`. */
  readonly name: string;
  readonly completes?: Completes;
  /** Throws a refusal for text that it cannot read. `folder` is that of the configuration file that gave the text. */
  parse(text: string, folder?: string): T;
}

export interface Flag<T> {
  readonly help: string;
  readonly short?: string;
  /** The heading that help shows it under. */
  readonly group?: string;
  /** Undefined for a switch. */
  readonly value?: Value<unknown>;
  readonly repeats?: boolean;
  /** Whether the environment or a configuration file may give it. */
  readonly isSetting?: boolean;
  /** As a setting, it gives way to this flag where that comes from a source that counts for more. */
  readonly yieldsTo?: string;
  /** As a setting, it counts only if this flag was typed. */
  readonly onlyWith?: string;
  /** Says why typing it would have no effect beside these values, in words that follow its name. */
  readonly idle?: (values: Readonly<Record<string, unknown>>) => string | undefined;
  read(texts: readonly string[], folder?: string): T;
}

/** By their names in camel case: `maxAge` is `--max-age`. */
export type Flags = Readonly<Record<string, Flag<unknown>>>;

export type Given<F extends Flags> = { readonly [K in keyof F]?: F[K] extends Flag<infer T> ? T : never };

export function toggle(help: string, short?: string): Flag<boolean> {
  return { help, short, read: ([text]) => text === "true" };
}

export function one<T>(value: Value<T>, help: string, short?: string): Flag<T> {
  return { help, short, value, read: ([text], folder) => value.parse(text as string, folder) };
}

/** A flag that may be given again. Where one value is itself a list, the lists are joined. */
export function many<T>(value: Value<T | T[]>, help: string): Flag<T[]> {
  return { help, value, repeats: true, read: (texts, folder) => texts.flatMap((text) => value.parse(text, folder)) };
}

export function setting<T>(flag: Flag<T>, when: Pick<Flag<T>, "yieldsTo" | "onlyWith"> = {}): Flag<T> {
  return { ...flag, ...when, isSetting: true };
}

/** A flag that is refused if it is typed while `other` has no value. */
export function needing<T>(other: string, flag: Flag<T>): Flag<T> {
  return { ...flag, idle: (values) => (values[other] ? undefined : `needs ${longName(other)}`) };
}

/** A flag that is refused if it is typed while `other` has a value. */
export function without<T>(other: string, flag: Flag<T>, why: string): Flag<T> {
  return { ...flag, idle: (values) => (values[other] ? `has no effect with ${longName(other)}: ${why}` : undefined) };
}

/** The same flags, in the order and under the headings that help gives them. Those that no heading names come last. */
export function grouped<F extends Flags>(flags: F, groups: Readonly<Record<string, readonly (keyof F)[]>>): F {
  const named = Object.entries(groups).flatMap(([group, names]) =>
    names.map((name) => [name, { ...flags[name], group }]),
  );
  const rest = Object.entries(flags).filter(([name]) => !named.some(([other]) => other === name));
  return Object.fromEntries([...named, ...rest]);
}

export function spell(name: string, joiner: string): string {
  return name.replace(/[A-Z]/g, (capital) => joiner + capital.toLowerCase());
}

export const longName = (name: string): string => `--${spell(name, "-")}`;

/** How help shows it, such as `-o, --output <file>`. */
export function syntaxOf(name: string, { short, value }: Flag<unknown>): string {
  return `${short ? `-${short}, ` : ""}${longName(name)}${value ? ` <${value.name}>` : ""}`;
}
