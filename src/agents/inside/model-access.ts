/**
 * This folder has what the agents share for working inside a sandbox: their settings, logins and model's address.
 *
 * Where an agent's model is, and the one login with which it may be reached.
 */

import { Refusal } from "../../core/base/refusal.js";
import { isWebUrl } from "../../system/http-request.js";
import type { Credential } from "../provisions.js";

export type Secret = Credential["secret"];

/** A base URL from the user's settings, with no closing slash. `source` names the setting, since the URL may hold a secret. */
export function baseUrl(text: string, source: string): string {
  const url = isWebUrl(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password || url.search)
    throw new Refusal("usage", `${source} must be an http:// or https:// URL with no password and no query`);
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export const urlsUnder = (base: string, paths: readonly string[]): string[] => paths.map((path) => base + path);

export const known =
  (secret: string): Secret =>
  async () =>
    secret;

/** It refuses only once the model is asked, so that a run of any other program needs no login. */
export const refusing =
  (cause: string, hint: string): Secret =>
  async () => {
    throw new Refusal("unreadable", cause, { hint });
  };

export interface ModelAccess {
  /** The agent, as people call it. */
  readonly title: string;
  readonly placeholder: string;
  readonly secret: Secret;
  /** The URL prefixes that get the secret. */
  readonly used: readonly string[];
  /** Paths under those that do not get it. */
  readonly except?: RegExp;
  /** All the prefixes of its model, for any kind of login. */
  readonly allowed: readonly string[];
}

const hostsOf = (urls: readonly string[]): string[] => [...new Set(urls.map((url) => new URL(url).host))];

/** The login goes only to the server that it is for. The model's other hosts take no login at all. */
export function modelCredentials({ title, placeholder, secret, used, except, allowed }: ModelAccess): Credential[] {
  const hosts = hostsOf(used);
  const covers = (url: URL): boolean =>
    used.some((prefix) => url.href.startsWith(prefix)) && !except?.test(url.pathname);
  const login = { name: `${title}'s login`, placeholder, hosts, covers, exclusive: true, secret };
  const others = hostsOf(allowed).filter((host) => !hosts.includes(host));
  if (others.length === 0) return [login];
  const none = {
    name: `${title}'s other hosts`,
    placeholder: "trustchain-holds-no-login-for-this-host",
    hosts: others,
    exclusive: true,
    secret: refusing(`${title}'s login is for ${hosts.join(", ")}`, "change its settings outside the run"),
  };
  return [login, none];
}
