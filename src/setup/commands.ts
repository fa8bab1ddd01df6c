/** The shell commands that a starter grant lists. No option here runs another program or writes a file. */

import { join } from "node:path";
import { attempt, Refusal } from "../core/base/refusal.js";
import { parseJson } from "../core/json/parse.js";
import { field } from "../core/json/value.js";
import { exists, readBytes } from "../system/files.js";
import { textIfAny } from "./project.js";

/** One pattern for each set of options, which have `|` between them. */
const withOptions = (command: string, options: string): string[] =>
  options.split("|").map((some) => [command, some, "*"].filter(Boolean).join(" "));

/** Each inner list is one line of the grant. */
export type CommandLines = readonly (readonly string[])[];

const PIPE_ENDS = [
  ...withOptions("head", "|-n|-5|-10|-20|-30|-40|-50|-100"),
  ...withOptions("tail", "|-n|-5|-10|-20|-30|-40|-50|-100"),
];

export const EVERYDAY: CommandLines = [
  [
    "pwd",
    "true",
    "date",
    "cd *",
    "echo *",
    "which *",
    "file *",
    "stat *",
    "diff *",
    "diff -u *",
    "mkdir *",
    "mkdir -p *",
  ],
  withOptions("ls", "|-l|-a|-la|-al|-lh|-lah|-1|-R"),
  [
    ...withOptions("cat", "|-n"),
    "nl -ba *",
    ...withOptions("wc", "|-l|-c"),
    ...withOptions("sort", "|-u|-n|-rn"),
    "uniq",
    "uniq -c",
  ],
  PIPE_ENDS,
  withOptions(
    "grep",
    "|-n|-i|-v|-c|-l|-E|-in|-nE|-r|-rn|-ri|-rl|-rni|-rin|-rnE|-R|-Rn|-r -n|-n * -A|-n * -B|-n * -C|-n -A|-n -C",
  ),
  withOptions("rg", "|-n|-i|-l|-F|-n -i|-n -F|-n -S|-n -C|-n * -g|-n * --glob|--files|--files * -g"),
  withOptions(
    "find",
    "|* -name|* -iname|* -type|* -type * -name|* -name * -type|* -maxdepth|* -maxdepth * -type|* -maxdepth * -name",
  ),
  withOptions("git status", "|-s|-sb|--short|--porcelain|--short --branch"),
  withOptions(
    "git diff",
    "|* --|* --stat|* --name-only|* --name-status|--check|--cached|--staged|--cached --stat|--staged --stat",
  ),
  withOptions(
    "git log",
    "|* --|-n|-1|-3|-5|-10|-p|--stat|--oneline|--oneline -n|--oneline -3|--oneline -5|--oneline -10|--oneline -20|-n * --oneline|-5 --oneline",
  ),
  [
    ...withOptions("git show", "|* --stat|* --name-only"),
    "git blame *",
    "git ls-files *",
    "git grep *",
    "git grep -n *",
  ],
  [
    "git branch",
    "git branch -a",
    "git branch --show-current",
    "git remote -v",
    "git stash list",
    "git rev-parse *",
    "git rev-parse --show-toplevel",
  ],
];

/** A `sed` script can run commands and write files, so only these very scripts are listed. */
export const SED_RANGES = [40, 80, 100, 120, 160, 200, 220, 240, 260, 300, 400].map((last) => `sed -n '1,${last}p' *`);

export const GIT_CHANGES: CommandLines = [
  [
    ...withOptions("git add", "|-A|-u"),
    ...withOptions("git commit", "-m|-am|-a -m|-m * -m"),
    ...withOptions("git push", "|-u"),
  ],
  [
    "git pull *",
    "git fetch *",
    "git checkout *",
    "git checkout -b *",
    "git switch *",
    "git switch -c *",
    "git restore *",
    "git stash *",
  ],
  ["git mv *", "git rm *", "rm *", "mv *", "cp *"],
];

export interface Toolchain {
  /** Commands that test, check and build. */
  readonly checks: readonly string[];
  readonly installs: readonly string[];
}

const CHECK_NAME = /^(?:test|tests|lint|check|typecheck|type-check|build|format|fmt)(?:[:-][\w:-]+)?$/;
const isCheck = (name: string): boolean => CHECK_NAME.test(name) && !/deploy|publish|release|push/.test(name);

function nodeToolchain(folder: string, has: (...names: string[]) => boolean): Toolchain {
  const manifest = attempt(() => parseJson(textIfAny(join(folder, "package.json")) ?? "{}"));
  const namesIn = (key: string): string[] =>
    Object.keys((!(manifest instanceof Refusal) && field(manifest, key)) || {});
  const locks = { pnpm: ["pnpm-lock.yaml"], yarn: ["yarn.lock"], bun: ["bun.lock", "bun.lockb"] };
  const declared = String(field(manifest, "packageManager"));
  const [tool = "npm"] =
    Object.entries(locks).find(([name, files]) => has(...files) || declared.startsWith(`${name}@`)) ?? [];
  const runs = namesIn("scripts")
    .filter(isCheck)
    .slice(0, 40)
    .flatMap((name) => [`run ${name}`, ...(tool === "npm" ? [] : [name])]);
  const runners = { vitest: ["vitest run *"], jest: ["jest *"], typescript: ["tsc --noEmit"], eslint: ["eslint *"] };
  const used = [...namesIn("dependencies"), ...namesIn("devDependencies")];
  return {
    checks: [
      ...new Set(["test", "test --", "run test --", ...runs].map((words) => `${tool} ${words} *`)),
      "node --test *",
      ...Object.entries(runners).flatMap(([name, lines]) =>
        used.includes(name) ? lines.map((line) => `npx ${line}`) : [],
      ),
    ],
    installs: [
      ...withOptions(`${tool} install`, "|-D|--save-dev"),
      ...(tool === "npm" ? ["npm ci", "npm i *"] : withOptions(`${tool} add`, "|-D")),
    ],
  };
}

function pythonToolchain(has: (...names: string[]) => boolean): Toolchain {
  const managers = [...(has("uv.lock") ? ["uv"] : []), ...(has("poetry.lock") ? ["poetry"] : [])];
  const pytests = ["pytest", "python -m pytest", "python3 -m pytest", ...managers.map((name) => `${name} run pytest`)];
  return {
    checks: [
      ...pytests.flatMap((pytest) => withOptions(pytest, "|* -q|* -v|* -x|* -k|-x -q|-xvs|* -q * -k")),
      "python -m unittest *",
      "python3 -m unittest *",
      "ruff check *",
      "mypy *",
    ],
    installs: [...withOptions("pip install", "|-r|-e"), ...managers.map((name) => `${name} add *`)],
  };
}

function makeToolchain(folder: string): Toolchain {
  const targets =
    readBytes(join(folder, "Makefile"))
      .toString()
      .match(/^[\w-]+(?=\s*:(?!=))/gm) ?? [];
  return {
    checks: [
      "make",
      ...new Set(
        targets
          .filter(isCheck)
          .slice(0, 40)
          .map((name) => `make ${name}`),
      ),
    ],
    installs: [],
  };
}

/** The tools that the files in a project's top folder point to. */
export function toolchainsIn(folder: string): Toolchain[] {
  const has = (...names: string[]): boolean => names.some((name) => exists(join(folder, name)));
  const only = (...checks: string[]): Toolchain => ({ checks, installs: [] });
  return [
    has("package.json") && nodeToolchain(folder, has),
    has("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini", "conftest.py") &&
      pythonToolchain(has),
    has("Cargo.toml") && {
      checks: [
        ...withOptions("cargo test", "|-q|-p|--lib|--test|--all|--workspace|* -- --nocapture"),
        ...["check", "build", "clippy"].flatMap((name) => withOptions(`cargo ${name}`, "|--all-targets")),
        "cargo fmt",
        "cargo fmt --check",
      ],
      installs: ["cargo add *", "cargo update *"],
    },
    has("go.mod") && {
      checks: [
        ...withOptions("go test", "|* -v|* -race|* -run|-v * -run|-count=1"),
        "go build *",
        "go vet *",
        "go fmt *",
        "gofmt -l *",
      ],
      installs: ["go get *", "go mod tidy"],
    },
    has("Makefile") && makeToolchain(folder),
    has("pom.xml") && only("mvn test", "mvn -q test", "mvn compile", "./mvnw test"),
    has("gradlew") && only("./gradlew test", "./gradlew test --tests *", "./gradlew check", "./gradlew build"),
    has("Gemfile") && { checks: ["bundle exec rspec *", "bundle exec rake test"], installs: ["bundle install"] },
  ].filter((toolchain) => toolchain !== false);
}
