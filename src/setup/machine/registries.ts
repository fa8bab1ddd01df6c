/** The package registries in the user's own settings. Each tool is asked in a folder that no project's files reach. */

import { homedir } from "node:os";
import { join } from "node:path";
import { namesIn, objectAt, readToml } from "../../agents/inside/settings-files.js";
import { npmLoginsIn } from "../../guards/sandbox/written-logins.js";
import type { Project } from "../project.js";
import { type Found, folderUrl, outsideOf, printedBy, readsFrom, textOf, under } from "./found.js";

interface Registries extends Pick<Found, "env" | "files"> {
  readonly urls: readonly string[];
}

type Ask = (...command: string[]) => Promise<string>;

const urlsIn = (texts: readonly string[]): string[] => texts.flatMap((text) => folderUrl(text.trim()) ?? []);

const withoutLogins = (text: string): string => text.replace(/(?<=:\/\/)[^/\s]*@/g, "");

async function npm(ask: Ask): Promise<Registries> {
  const listed = await ask("npm", "config", "list", "--json", "--global", "--no-update-notifier", "--logs-max=0");
  const named = [...listed.matchAll(/^\s*"((?:@[\w.-]+:)?registry)": "([^"]+)"/gm)].flatMap(([, name, text = ""]) =>
    urlsIn([text]).map((url) => ({ name, url })),
  );
  const lines = named.map(({ name, url }) => `${name}=${url}\n`);
  return { urls: named.map(({ url }) => url), files: lines.length > 0 ? { ".npmrc": lines.join("") } : {} };
}

/** A Python with no pip of its own still has the one that it puts into a new venv. */
const ASK_PIP = `
import glob, os, sys, sysconfig
for folder in (os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled"), "/usr/share/python-wheels"):
    sys.path += glob.glob(os.path.join(folder, "pip-*.whl"))
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options = create_command("download").parse_args([])[0]
print(PyPI.simple_url, PyPI.file_storage_domain, options.index_url, *options.extra_index_urls)
`;

async function pip(ask: Ask): Promise<Registries> {
  const [usual = "", downloads, ...named] = (await ask("python3", "-I", "-B", "-c", ASK_PIP)).trim().split(" ");
  const [index, ...extra] = urlsIn(named);
  if (!index) return { urls: [] };
  // Other indexes keep their files beside the listing.
  const urls = [index, ...extra].flatMap((url) =>
    url === folderUrl(usual) ? [url, `https://${downloads}/`] : url.replace(/(?<=[^/]\/)\+?simple\/$/, ""),
  );
  return { urls, env: { PIP_INDEX_URL: index, ...(extra.length > 0 && { PIP_EXTRA_INDEX_URL: extra.join(" ") }) } };
}

const GO_SETTINGS = ["GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB"];

async function go(ask: Ask): Promise<Registries> {
  const values = withoutLogins(await ask("go", "env", ...GO_SETTINGS)).split("\n");
  const [proxies = "", sums = ""] = values;
  const [sumsName, sumsUrl = `https://${sumsName?.split("+")[0]}`] = sums.split(" ");
  const urls = urlsIn([...proxies.split(/[,|]/), ...(sums && sums !== "off" ? [sumsUrl] : [])]);
  return { urls, env: Object.fromEntries(GO_SETTINGS.flatMap((name, at) => (values[at] ? [[name, values[at]]] : []))) };
}

/** The fields that say where a source or a registry is. Others may hold a login. */
const CARGO_FIELDS = ["registry", "index", "replace-with", "directory", "local-registry"];

function cargoSettings(home: string): string {
  const all = readToml(join(home, textOf(join(home, "config")) ? "config" : "config.toml"));
  const place = (table: string, name: string): string[] => [
    `[${table}.${JSON.stringify(name)}]\n`,
    ...Object.entries(objectAt(all, table, name))
      .filter(([field]) => CARGO_FIELDS.includes(field))
      .map(([field, value]) => `${field} = ${JSON.stringify(withoutLogins(String(value)))}\n`),
  ];
  const places = (table: string): string[] => Object.keys(objectAt(all, table)).flatMap((name) => place(table, name));
  return ["source", "registries"].flatMap(places).join("");
}

/** Stable cargo cannot print its settings. Its cache names each index that it has used, and where that one's files are. */
function cargo(): Registries {
  const home = process.env.CARGO_HOME || join(homedir(), ".cargo");
  const settings = cargoSettings(home);
  const named = urlsIn(settings.match(/https?:\/\/[^"']+/g) ?? []);
  const used = namesIn(join(home, "registry/index")).flatMap((name) => {
    const downloads = /"dl"\s*:\s*"([^"{]+)/.exec(textOf(join(home, "registry/index", name, "config.json")))?.[1];
    const host = name.replace(/-[\da-f]+$/, "");
    if (!downloads) return [];
    return named.some((url) => new URL(url).hostname === host) ? [downloads] : [`https://${host}`, downloads];
  });
  return { urls: [...named, ...urlsIn(used)], files: settings ? { ".cargo/config.toml": settings } : {} };
}

export async function registries({ folder }: Project): Promise<Found> {
  const ask: Ask = (...command) => printedBy(command, "/", { ...outsideOf(folder), GOTOOLCHAIN: "local" });
  const found = await Promise.all([npm(ask), pip(ask), go(ask), cargo()]);
  return {
    allow: [...new Set(found.flatMap(({ urls }) => urls))].map(readsFrom),
    deny: npmLoginsIn(folder).map((file) => ({ actions: ["read", "write"], where: [under([file])] })),
    env: Object.assign({}, ...found.map(({ env }) => env)),
    files: Object.assign({}, ...found.map(({ files }) => files)),
  };
}
