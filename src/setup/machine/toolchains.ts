/** The folders that the programs on PATH need. Only known parts of an install are named, so its logins and data stay out. */

import { accessSync, constants, existsSync, lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { namesIn } from "../../agents/inside/settings-files.js";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import { isIn, outermost } from "../../guards/sandbox/boundary/paths.js";
import type { Project } from "../project.js";
import { type Found, pathFolders, realOf, SANDBOXED, textOf, under } from "./found.js";

/** Every run can read these. */
const SYSTEM = /^(?:\/usr(?:\/local)?\/(?:s?bin|lib\w*|include|share)|\/s?bin|\/lib\w*)(?:\/|$)/;

/** The folders of an install that are put on PATH. */
const PROGRAMS = /^(?:s?bin|shims|condabin)$/;

/** What any install may need beside them. */
const BESIDE = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/** More parts, for an install that has the first one of a row. */
const LAYOUTS: readonly (readonly string[])[] = [
  ["pkg/tool", "pkg/include", "src", "go.env", "VERSION"], // Go
  ["release", "conf", "jmods"], // a JDK
  ["boot", "conf"], // Maven
  ["conda-meta", "ssl", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"],
  ["Cellar", "opt", "Library", "Homebrew/Library", "Homebrew/bin", "etc/ca-certificates", "etc/openssl@3"],
  ["shims", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d"], // pyenv, rbenv, asdf, mise
  ["tools/image", "tools/user", "tools/shared", ...[1, 2, 3, 4].map((layout) => `layout.v${layout}`)], // Volta
];

const LOGINS = "**/etc/npmrc, **/.npmrc, **/pip.conf, **/.condarc, **/credentials.toml, **/conf/settings.xml";
const PACKAGES = "**/node_modules/**, **/site-packages/**, **/lib/python2.*/**, **/lib/python3.*/**";

/** These hold no whole install, and so none of its settings. */
const ONLY_CODE = /\/(?:s?bin|shims|lib\w*|include|src|share|plugins|\w+\.d)$/;

/** The variables by which a toolchain finds its own files. */
const VARIABLES = [
  ...["RUSTUP_HOME", "PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"],
  ...["VOLTA_HOME", "GOROOT", "JAVA_HOME"],
];

/** The names of folders that hold all kinds of things, wherever they are. */
const MIXED = /^\/(?:usr|usr\/local|opt|var|srv|etc|tmp|run|mnt|snap)$|\/\.(?:local|local\/share|config|cache)$/;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

class Needs {
  readonly paths = new Set<string>();
  private readonly seen = new Set<string>();
  private readonly home = realOf(homedir()) ?? resolve(homedir());

  constructor(private readonly project: string) {}

  private isTooWide(path: string): boolean {
    return MIXED.test(path) || isIn(this.home, path) || isIn(this.project, path);
  }

  /** A path that leads through a link is needed in both spellings. */
  add(path: string): void {
    const real = realOf(path);
    if (!real || this.isTooWide(real) || isIn(real, this.project)) return;
    for (const one of [resolve(path), real]) if (!SYSTEM.test(one) && pathKey(one)) this.paths.add(one);
  }

  programsIn(folder: string): void {
    const real = realOf(folder);
    if (!real || this.isTooWide(real) || this.seen.has(folder)) return;
    this.seen.add(folder);
    this.add(folder);
    if (PROGRAMS.test(basename(real))) this.install(dirname(real));
    for (const path of namesIn(real).map((name) => join(real, name)))
      if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) this.program(path);
    this.managedBy(namesIn(real));
  }

  program(path: string): void {
    const real = realOf(path);
    if (!real || SYSTEM.test(real) || isIn(real, this.project) || !isProgram(real)) return;
    const folder = dirname(real);
    const [packages] = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
    if (packages) this.add(packages);
    else if (PROGRAMS.test(basename(folder))) this.programsIn(folder);
    // A program that updates itself keeps its releases side by side.
    else this.add(basename(folder) === "versions" ? folder : real);
  }

  private install(prefix: string): void {
    const addAll = (names: readonly string[]): void => {
      for (const name of names) this.add(join(prefix, name));
    };
    if (basename(prefix) === ".local")
      addAll(namesIn(join(prefix, "lib")).flatMap((name) => (/^python\d/.test(name) ? `lib/${name}` : [])));
    if (this.isTooWide(prefix) || SYSTEM.test(prefix)) return;
    addAll(BESIDE);
    addAll(LAYOUTS.filter(([mark = ""]) => existsSync(join(prefix, mark))).flat());
    if (namesIn(join(prefix, "share")).some((name) => !/^(?:doc|man|info|systemtap)$/.test(name))) addAll(["share"]);
  }

  /** Some programs start others, which they keep elsewhere. */
  private managedBy(programs: readonly string[]): void {
    const rustup = process.env.RUSTUP_HOME || join(this.home, ".rustup");
    const mise = join(this.home, ".config/mise/config.toml");
    if (programs.includes("rustup")) {
      this.add(join(rustup, "settings.toml"));
      // A toolchain's share folder is its documents, which are most of its files.
      for (const name of namesIn(join(rustup, "toolchains")))
        for (const part of ["bin", "lib", "libexec"]) this.add(join(rustup, "toolchains", name, part));
    }
    if (programs.includes("asdf") || programs.includes("mise")) this.add(join(this.home, ".tool-versions"));
    if (programs.includes("mise") && !/\benv\b/.test(textOf(mise))) this.add(mise);
    if (programs.includes("uv")) this.add(join(this.home, ".local/share/uv/python"));
  }
}

export function toolchains({ folder }: Project): Found {
  const needs = new Needs(folder);
  for (const onPath of pathFolders(folder)) needs.programsIn(onPath);
  const paths = outermost([...needs.paths]).sort();
  if (paths.length === 0) return { allow: [] };
  const installs = paths.filter((path) => !ONLY_CODE.test(path) && namesIn(path).length > 0);
  const logins = { actions: ["read"], where: [under(installs), `path matches ${LOGINS} except ${PACKAGES}`] };
  return {
    allow: [{ actions: ["read"], where: [SANDBOXED, under(paths)] }],
    deny: installs.length > 0 ? [logins] : [],
    env: Object.fromEntries(VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []))),
  };
}
