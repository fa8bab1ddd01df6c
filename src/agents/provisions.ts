/** What a run gives a program besides its token's rights: variables, files in its private home, and logins. */

/** A secret that stays outside the sandbox. The program holds a placeholder, and the run swaps it in a request's header. */
export interface Credential {
  /** What messages and a dry run call it, such as `GH_TOKEN`. */
  readonly name: string;
  readonly placeholder: string;
  /** Each is a host, or a host and a port. */
  readonly hosts: readonly string[];
  /** Narrows those hosts to some of their URLs. */
  covers?(url: URL): boolean;
  /** Whether a request to these hosts is refused if it carries any other credential. */
  readonly exclusive?: boolean;
  /** It is asked for each request that needs it, so it may refresh a login. With undefined, the header is dropped. */
  secret(): Promise<string | undefined>;
}

export interface HomeFile {
  /** From the private home. */
  readonly path: string;
  /** `before` is what the private home holds there now, which the program may have written. */
  text(before: string | undefined): string;
  /** Whether the program may not change it. */
  readonly isFixed?: boolean;
}

export interface Provisions {
  readonly env?: Readonly<Record<string, string>>;
  readonly credentials?: readonly Credential[];
  /** Written before each run. */
  readonly files?: readonly HomeFile[];
  /** Real files and folders that the program may read, each at a path from its private home. A missing one is passed over. */
  readonly shown?: readonly { readonly real: string; readonly path: string }[];
  /** Folders of the private home in which an agent's own tools may write. */
  readonly ownFolders?: readonly string[];
  /** Git settings, each as a name and a value. */
  readonly git?: readonly (readonly [string, string])[];
}
