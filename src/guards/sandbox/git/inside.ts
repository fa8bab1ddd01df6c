/** Git as the program finds it: the user's name, remotes over HTTPS, and a `push -u` that works with a read-only config. */

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Provisions } from "../../../agents/provisions.js";
import { shellWord } from "../../../core/base/shell-word.js";
import { entryAt, isIn, wayTo } from "../boundary/paths.js";
import { hasPassword, remotesOf } from "./remotes.js";
import { git, type Repository, settingsIn } from "./repository.js";

/** The user's settings that say who they are and how they like their work. None names a program or holds a secret. */
const KEPT =
  /^(?:user\.(?:name|email)|init\.defaultbranch|core\.(?:autocrlf|eol|quotepath)|pull\.(?:rebase|ff)|push\.default|fetch\.prune|merge\.conflictstyle|safe\.directory|filter\.lfs\.required)$/;

const OURS: NonNullable<Provisions["git"]> = [
  // With a smaller buffer, git sends an empty push first, which would wait for a human of its own.
  ["http.postBuffer", String(2 ** 28)],
  // Each of these would write to the repository's config.
  ["branch.autoSetupMerge", "false"],
  // A run may end at any time, and would leave their locks behind.
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

function sectionFor([name, value]: readonly [string, string]): string {
  const [, section, inner, key] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(name) ?? [];
  return `[${section}${inner === undefined ? "" : ` ${quoted(inner)}`}]\n\t${key} = ${quoted(value)}\n`;
}

/** Git itself says which branches it would set. They are kept in a file that the program may write. */
const wrapper = (real: string, gitFolder: string, upstreams: string): string => `#!/bin/sh
git=${shellWord(real)} push= upstream=
for word; do
  case $push$word in
    push) push=1 ;;
    1--set-upstream | 1-u* | 1-[a-z]u* | 1-[a-z][a-z]u*) upstream=1 ;;
    1-n | 1--dry-run) exec "$git" "$@" ;;
  esac
done
[ -n "$upstream" ] || exec "$git" "$@"
if [ "$1" = -C ]; then cd "$2" && shift 2 || exit; fi
[ "$("$git" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)" = ${shellWord(gitFolder)} ] || exec "$git" "$@"
plan=$(LC_ALL=C "$git" "$@" --dry-run --no-verify --verbose 2>/dev/null)
"$git" "$@" --no-set-upstream || exit
printf '%s\\n' "$plan" | sed -n "s/^Would set upstream of '\\(.*\\)' to '\\(.*\\)' of '\\(.*\\)'\\$/\\1 \\2 \\3/p" |
  while read -r branch there remote; do
    "$git" config --file ${shellWord(upstreams)} "branch.$branch.remote" "$remote" &&
      "$git" config --file ${shellWord(upstreams)} "branch.$branch.merge" "refs/heads/\${there#refs/heads/}" &&
      echo "branch '$branch' set up to track '$remote/\${there#refs/heads/}'."
  done
`;

export class GitInside {
  /** It follows the run's own `bin` on PATH, whose `git` explains a refused push and calls the next one. */
  readonly bin: string;
  private readonly excludes: string;
  private readonly upstreams: string;

  /** The program can read `folder`, and write `kept`. `program` is the real git. */
  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    kept: string,
  ) {
    this.bin = join(folder, "git-bin");
    this.excludes = join(folder, "gitignore");
    this.upstreams = join(kept, "upstreams");
  }

  /** Our settings stand as the system's. If the program's `variables` tell git to skip those, they stand as the user's. */
  envBeside(variables: Readonly<Record<string, string>>): Record<string, string> {
    const ssh = "echo 'trustchain: SSH cannot leave the sandbox. Use the https:// URL of this repository.' >&2; false";
    const level = variables.GIT_CONFIG_NOSYSTEM ? "GIT_CONFIG_GLOBAL" : "GIT_CONFIG_SYSTEM";
    return { [level]: join(this.folder, "gitconfig"), GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple" };
  }

  write(settings: NonNullable<Provisions["git"]>, program: string | undefined): void {
    const { repository, folder } = this;
    const { gitFolder } = repository;
    const users = repository.settings.filter(({ name, isUsers }) => isUsers && KEPT.test(name));
    const own = `includeIf.gitdir:${gitFolder?.replace(/[*?[\\]/g, "\\$&")}`;
    const all: NonNullable<Provisions["git"]> = [
      ...users.map(({ name, value }) => [name, value] as const),
      ...OURS,
      ["core.excludesFile", this.excludes],
      ...remotesOf(repository).flatMap(({ written, url }) =>
        written === url || hasPassword(written) ? [] : [[`url.${url}.insteadOf`, written] as const],
      ),
      ...(gitFolder ? ["", "/"].map((below) => [`${own}${below}.path`, this.upstreams] as const) : []),
      ...settings,
    ];
    writeFileSync(join(folder, "gitconfig"), all.map(sectionFor).join(""));
    const listed = entryAt(wayTo(repository.excludesFile).real)?.isFile();
    writeFileSync(this.excludes, listed ? `${readFileSync(repository.excludesFile, "utf8")}\n` : "");
    mkdirSync(this.bin);
    if (program && gitFolder)
      writeFileSync(join(this.bin, "git"), wrapper(program, gitFolder, this.upstreams), { mode: 0o755 });
  }

  /** A hidden file is a device to git, which `git add -A` would fail on. A stand-in would be committed. */
  passOver(paths: readonly string[]): void {
    const { top } = this.repository;
    const names = paths.flatMap((path) => (top && path !== top && isIn(path, top) ? relative(top, path) : []));
    appendFileSync(
      this.excludes,
      names.map((name) => `/${name.replace(/[*?[\\ ]/g, "\\$&").replaceAll("\n", "?")}\n`).join(""),
    );
  }

  /** Copies the upstreams that the program set into the repository's config, if they name one of its remotes. */
  async keepUpstreams(): Promise<void> {
    const { repository, upstreams } = this;
    if (!repository.top || !entryAt(upstreams)?.isFile()) return;
    const listing = await git(
      "/",
      "config",
      "--file",
      upstreams,
      "--no-includes",
      "--list",
      "--null",
      "--show-scope",
      "--show-origin",
    );
    const settings = new Map(settingsIn(listing ?? "", "/").map(({ name, value }) => [name, value]));
    for (const [name, remote] of [...settings].slice(0, 200)) {
      const branch = /^branch\.(\S+)\.remote$/.exec(name)?.[1];
      const merge = settings.get(`branch.${branch}.merge`) ?? "";
      if (!branch || !/^refs\/heads\/\S+$/.test(merge) || repository.setting(`remote.${remote}.url`) === undefined)
        continue;
      await git(repository.top, "config", "--local", "--", name, remote);
      await git(repository.top, "config", "--local", "--replace-all", "--", `branch.${branch}.merge`, merge);
    }
  }
}
