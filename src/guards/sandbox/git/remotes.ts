/** A repository's remotes, as the sandbox can reach them. */

import type { Repository } from "./repository.js";

/** The same repository over HTTPS, with no user name. Undefined for a remote that is not on the network. */
export function webForm(remote: string): string | undefined {
  const [, host, path] = /^(?:[^@/:]+@)?([\w.-]+):(?!\/\/)\/?(.+)$/.exec(remote) ?? [];
  const written = host ? `ssh://${host}/${path}` : remote;
  if (!URL.canParse(written)) return undefined;
  const url = new URL(written);
  if (/^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`;
  // Hosts that offer SSH on port 443 do so under this name.
  return /^(?:git\+)?ssh:$|^git:$/.test(url.protocol)
    ? `https://${url.hostname.replace(/^(?:alt)?ssh\./, "")}${url.pathname}`
    : undefined;
}

export const hasPassword = (remote: string): boolean => /^https?:\/\/[^/]*:[^/]*@/.test(remote);

export interface Remote {
  /** As the repository's config has it. */
  readonly written: string;
  readonly url: string;
  /** The setting that holds it, such as `remote.origin.url`. */
  readonly setting: string;
}

export function remotesOf({ settings }: Repository): Remote[] {
  const rewrites = settings
    .flatMap(
      ({ name, value }) =>
        /^url\.(.*)\.insteadof$/s
          .exec(name)
          ?.slice(1)
          .map((base) => ({ base, start: value })) ?? [],
    )
    .sort((a, b) => b.start.length - a.start.length);
  return settings.flatMap(({ name, value: written }) => {
    if (!/^remote\..*\.(?:push)?url$/s.test(name)) return [];
    const rewrite = rewrites.find(({ start }) => written.startsWith(start));
    const url = webForm(rewrite ? rewrite.base + written.slice(rewrite.start.length) : written);
    return url ? { written, url, setting: name } : [];
  });
}
