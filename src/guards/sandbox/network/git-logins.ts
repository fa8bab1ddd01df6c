/** Lends the user's own logins to git and gh. Each is looked up outside the sandbox, when a request first needs it. */

import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Credential, Provisions } from "../../../agents/provisions.js";
import { shellWord } from "../../../core/base/shell-word.js";
import { childEnvironment } from "../../../system/child-env.js";
import { capture } from "../../../system/process/capture.js";
import { toText } from "../../../system/text.js";
import { newPlaceholder, portOf } from "./credentials.js";

type Lookup = () => Promise<string | undefined>;

const LOOKUP_TIME = 15_000;
const KEPT_FOR = 60_000;
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0", GIT_ASKPASS: "", GCM_INTERACTIVE: "never", GH_PROMPT_DISABLED: "1" };

/** What follows a repository's path in the URLs that git and its large file store use. */
const GIT_PATH = /^(?:\.git)?\/(?:info\/(?:refs$|lfs\/)|git-(?:upload|receive)-pack$|HEAD$|objects\/)/;

/** It runs in no repository, so that nothing which the program can write says what to run. */
async function ask(command: string, input = ""): Promise<string> {
  const env = { ...childEnvironment(), ...NO_PROMPTS, GIT_DIR: "/dev/null" };
  const answer = await capture(command, { env, input, cwd: "/", timeout: LOOKUP_TIME, maxBytes: 64 * 1024 });
  return "stdout" in answer ? answer.stdout.toString() : "";
}

/** One fetch is several requests, and a login may be renewed during a run. */
function briefly(lookup: Lookup): Lookup {
  let answer: ReturnType<Lookup> | undefined;
  let until = 0;
  return () => {
    if (answer && Date.now() < until) return answer;
    until = Date.now() + KEPT_FOR;
    answer = lookup();
    return answer;
  };
}

const isGitHubs = (host: string): boolean => host === "github.com" || host.endsWith(".ghe.com");

function ghKnows(host: string): boolean {
  const { GH_HOST, GH_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  if (isGitHubs(host) || host === GH_HOST?.toLowerCase()) return true;
  const folder = GH_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "gh");
  try {
    const lines = toText(readFileSync(join(folder, "hosts.yml"))).split("\n");
    return lines.some((line) => line.replace(/["']|\s*(?:#.*)?\r?$/g, "") === `${host}:`);
  } catch {
    return false;
  }
}

function ghLogin(host: string): Credential {
  const kind = isGitHubs(host) ? "TOKEN" : "ENTERPRISE_TOKEN";
  const secret = briefly(async () => {
    const given = process.env[`GH_${kind}`] || process.env[`GITHUB_${kind}`];
    return (given || (await ask(`gh auth token --hostname ${shellWord(host)}`))).trim() || undefined;
  });
  const login = { name: `GH_${kind}`, placeholder: newPlaceholder(), secret };
  if (isGitHubs(host)) return { ...login, hosts: [`api.${host}:443`, `uploads.${host}:443`] };
  const hosts = [/:\d+$/.test(host) ? host : `${host}:443`];
  return { ...login, hosts, covers: ({ pathname }) => pathname.startsWith("/api/") };
}

/** As `user:password`. */
async function loginAt(remote: URL, gh: Credential | undefined): Promise<string | undefined> {
  const filled = await ask("git credential fill", `url=${remote.href}\n\n`);
  const [user, password] = [/^username=(.*)$/m, /^password=(.*)$/m].map((line) => line.exec(filled)?.[1]);
  if (password !== undefined) return `${user ?? ""}:${password}`;
  const token = await gh?.secret();
  return token && `x-access-token:${token}`;
}

const repositoryOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/(?:\.git)?\/*$/, "");

/** The placeholder stands for the whole of a Basic login, since the user's name is not known yet either. */
function gitLogin(remote: URL, gh: Credential | undefined): Credential {
  const repository = repositoryOf(remote);
  return {
    name: `git's login for ${repository}`,
    placeholder: newPlaceholder(),
    hosts: [`${remote.hostname}:${portOf(remote)}`],
    covers({ origin, pathname }) {
      const url = origin + pathname;
      return url.startsWith(repository) && GIT_PATH.test(url.slice(repository.length));
    },
    secret: briefly(async () => {
      const login = await loginAt(remote, gh);
      return login && Buffer.from(login).toString("base64");
    }),
  };
}

/** `remotes` are the project's remote URLs. Only those over HTTPS get a login. This starts no process. */
export function gitLogins(remotes: readonly string[]): Provisions {
  const urls = remotes.filter((remote) => /^https:/i.test(remote) && URL.canParse(remote)).map((url) => new URL(url));
  const hosts = [...new Set(urls.map(({ host }) => host))].filter(ghKnows);
  const ghLogins = new Map(hosts.map((host) => [host, ghLogin(host)]));
  const env: Record<string, string> = {};
  const credentials: Credential[] = [];
  for (const [host, login] of ghLogins) {
    if (env[login.name]) continue;
    env[login.name] = login.placeholder;
    credentials.push(login);
    // gh passes over a remote whose host it has not been told of.
    if (!hosts.includes("github.com")) env.GH_HOST ??= host;
  }
  const git: [string, string][] = [];
  for (const [repository, remote] of new Map(urls.map((url) => [repositoryOf(url), url]))) {
    const login = gitLogin(remote, ghLogins.get(remote.host));
    credentials.push(login);
    for (const url of [repository, `${repository}.git`])
      git.push([`http.${url}.extraHeader`, `Authorization: Basic ${login.placeholder}`]);
  }
  return { env, credentials, git };
}
