import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { commandsIn } from "../../../../src/core/shell/literal.js";
import { BIN, newDesk } from "../../../support/cli.js";
import { seeded } from "../../../support/core.js";
import { STRICT, which } from "../../../support/programs.js";
import { denies, holds } from "../../../support/rules.js";

const RULE = `c runs npm test, "git status", git diff *, grep ** done, git commit -m 'a, b'`;

test.each([
  "npm test",
  "  npm\t'te'st ;\n",
  "npm test && git status || git diff; git diff a b | npm test\ngit status",
  "npm test 2>&1 >/dev/null",
  "npm test 2>> /dev/null &>/dev/null",
  "git diff HEAD~1 HEAD@{1} 'a b' \"*.ts\" \\$x a#b '$(id)' \"end$\"",
  "git diff \\\n  a",
  "grep -rn --color=never x done",
  'git commit -m "a, b"',
])("%j passes", (c) => expect(holds(RULE, { c })).toBe(true));

test.each([
  ...["", " ", ";", "# npm test", "npm", "npm test x", "./npm test", "/usr/bin/npm test", "NPM test", "npm test; rm x"],
  ...["git diff -O", "git diff '--output=x'", "git diff \\-x", "git -c a=b diff", "git commit -m a, b"],
  ...[
    "$x",
    "$(id)",
    "`id`",
    '"$x"',
    '"`id`"',
    "$'a'",
    '$"a"',
    "$((1))",
    "$[1]",
    "<(id)",
    "*",
    "a?",
    "[ab]",
    "{a,b}",
    "{1..2}",
  ].map((word) => `git diff ${word}`),
  ...["~", "~root", "a=~", "@(a)", "!(a)", "'a", "a\\", "a\\\nb", "a\rb", "a\0", "# x"].map(
    (word) => `git diff ${word}`,
  ),
  ...[
    ">x",
    ">>x",
    "<x",
    "</dev/null",
    "<<<a",
    "<<E\nE",
    ">&2",
    ">/dev/null/../x",
    "3>/dev/null",
    "&>/dev/null a",
    "2>&10",
    "&",
    "|& npm test",
    "&&",
    ";;",
  ].map((rest) => `git diff ${rest}`),
  ...[
    "A=1 npm test",
    "a[$(id)]=1 npm test",
    "(npm test)",
    "{ npm test; }",
    "! npm test",
    "time npm test",
    "f() { npm test; }",
    "coproc npm test",
    "if npm test; then npm test; fi",
    ">/dev/null",
  ],
  ...["$(".repeat(20_000), "(".repeat(20_000), `git diff ${"a".repeat(128 * 1024)}`],
])("case %# fails", (c) => expect(holds(RULE, { c }), c.slice(0, 80)).toBe(false));

test.each([
  ["ls; rm x", true],
  ["rm -rf x", true],
  ["/bin/rm x", true],
  ["'r'm", true],
  ["ls $(echo x)", true],
  ["A=1 ls", true],
  [["rm", "x"], true],
  ["ls rm; date +%3b", false],
  ["rmdir x", false],
  ["echo x | xargs rm", false],
])("as a deny rule, runs rm * on %j: %s", (c, isDenied) => expect(denies("c runs rm *", { c })).toBe(isDenied));

test.for(["bash", "zsh"])(
  "%s runs exactly the commands that were seen, in each generated literal line",
  (shell, { skip }) => {
    if (!which(shell) && !STRICT) skip();
    const desk = newDesk();
    desk.write("cwd/x", "");
    const bit = fc.constantFrom(
      ...'x y -z = : , .. / % ^ + @ é ~ # ! { } [ ] * ? $ ` \' " \\ ( ) < > & 2 1 evil $x $(evil) \\\' \\" \\$ \\\\ \'\' "" \'$x\' "\'" \'"\' "\\$" "\\a" "$" \'*\' \\* a='.split(
        " ",
      ),
      ...["\\ ", "' '", '"a b"', "'\n'", '"\n"', "\\\n", "\u00a0", "\t"],
    );
    const word = fc.oneof(
      { weight: 5, arbitrary: fc.array(bit, { minLength: 1, maxLength: 3 }).map((bits) => bits.join("")) },
      fc.constantFrom("2>&1", ">/dev/null", "&>/dev/null", "2> /dev/null", ">x", "{x}", "''~", "''=sh"),
      fc.array(bit, { maxLength: 4 }).map((bits) => `"$(cat <<'E'\n${bits.join("")}\nE\n)"`),
    );
    const command = (...names: string[]) =>
      fc
        .tuple(fc.constantFrom(...names), fc.array(word, { maxLength: 3 }))
        .map(([name, words]) => [name, ...words].join(" "));
    const simple = command("aa", "bb", "a'a'", '"bb"', "\\aa");
    const step = fc.tuple(
      simple,
      fc.constantFrom(
        ";",
        "\n",
        " && ",
        "&&\n",
        "|",
        " | ",
        " || ",
        " & ",
        ";\n\n",
        " <<'E'\n$(evil)\\\nE\n",
        " <<-\\E &&\n\t`evil`\n\tE\n",
      ),
    );
    const lines = fc.sample(
      fc.tuple(fc.array(step, { maxLength: 2 }), simple).map((parts) => parts.flat(2).join("")),
      seeded(4000),
    );
    const allowed = [...new Set(lines)].filter((line) => commandsIn(line)?.every(([name]) => /^(?:aa|bb)$/.test(name)));
    expect(allowed.length).toBeGreaterThan(500);
    // Each stub logs its words in one write. One shell runs every line, and the lines with || once more as the stubs fail.
    const stubs = ["aa", "bb", "evil"].map(
      (name) =>
        `${name}() { local l=${name} w; for w; do l="$l\u001f$w"; done; printf '%s\u001e' "\${l//$'\\n'/\u001c}" >>"$LOG"; return $STATUS; }`,
    );
    const runs = allowed.map((line) => {
      const run = `eval '${line.replaceAll("'", "'\\''")}'`;
      return `STATUS=0; ${run}; ${line.includes("||") ? `STATUS=1; ${run};` : ""} printf '\u001d' >>"$LOG"`;
    });
    const script = desk.write("script", [...stubs, ...runs].join("\n"));
    const env = { PATH: "/usr/bin:/bin", LOG: desk.path("log"), HOME: desk.folder, x: "expanded" };
    const { stderr } = spawnSync(which(shell), [script], { env, cwd: desk.path("cwd"), input: "", encoding: "utf8" });
    expect(stderr).toBe("");
    const logs = desk.read("log").replaceAll("\u001c", "\n").split("\u001d");
    allowed.forEach((line, at) => {
      const ran = logs[at].split("\u001e").slice(0, -1);
      const seen = commandsIn(line).map((words) => words.join("\u001f"));
      // A pipeline's commands run in any order, and those after || only when the stubs fail.
      if (line.includes("||")) expect(new Set(ran), JSON.stringify(line)).toEqual(new Set(seen));
      else expect(ran.sort(), JSON.stringify(line)).toEqual(seen.sort());
    });
    expect(readdirSync(desk.path("cwd"))).toEqual(["x"]);
  },
);

test("the shell parser is loaded only for a token that has a runs rule", async () => {
  const desk = newDesk();
  await desk.keys("root", "coder");
  const spy = desk.write(
    "spy.cjs",
    'process.on("exit", () => console.log(Object.keys(require.cache).some((path) => path.includes("unbash"))));',
  );
  const loads = async (rule: string) => {
    await desk.ok(
      `delegate --key root --to coder --action shell --where '${rule}' -o t`,
      "invoke t --action shell --arg c=ls -o p",
    );
    const words = ["-r", spy, BIN, "verify", "p", "--root", "root"];
    return execFileSync(process.execPath, words, { cwd: desk.folder, env: desk.env, stdio: "pipe", encoding: "utf8" })
      .trim()
      .split("\n")
      .at(-1);
  };
  expect([await loads("c!=rm"), await loads("c runs ls")]).toEqual(["false", "true"]);
});
