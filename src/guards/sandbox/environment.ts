/** The variables that a program inherits. */

import { quote } from "../../core/base/refusal.js";
import { usage } from "../../core/base/usage.js";
import { childEnvironment } from "../../system/child-env.js";

const OF_TERMINAL = ["TERM", "COLORTERM", "TERM_PROGRAM", "NO_COLOR", "FORCE_COLOR", "CI", "EDITOR", "VISUAL", "PAGER"];
const OF_USER = ["PATH", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ"];
const OF_TOOLCHAINS = [
  ...["JAVA_HOME", "GOROOT", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION", "VIRTUAL_ENV"],
  ...["CONDA_PREFIX", "NVM_DIR", "VOLTA_HOME", "ASDF_DATA_DIR", "MISE_DATA_DIR"],
];
const INHERITED = [...OF_TERMINAL, ...OF_USER, ...OF_TOOLCHAINS];

/** npm's audit posts the whole tree, and would wait for a human at each install. */
const OURS = {
  TMPDIR: "/tmp",
  NODE_USE_ENV_PROXY: "1",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/** The short list, and each of `named`, which is `NAME` or `NAME=VALUE`. */
export function inheritedVariables(named: readonly string[]): Record<string, string> {
  const outside = childEnvironment();
  const usual = Object.entries(outside).filter(([name]) => INHERITED.includes(name) || /^LC_[A-Z]+$/.test(name));
  const asked = named.map((text) => {
    const [, name = "", value = outside[name]] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
    if (!name)
      throw usage(`${quote(text.replace(/=.*/s, ""))} is not the name of a variable`, "write NAME, or NAME=VALUE");
    if (/^TRUSTCHAIN_|^HOME$/i.test(name) || (name in process.env && !(name in outside)))
      throw usage(`the variable ${name} cannot be passed into the sandbox`);
    if (value === undefined) throw usage(`the variable ${name} is not set`, `set it, or write ${name}=VALUE`);
    return [name, value];
  });
  return { ...Object.fromEntries(usual), ...OURS, ...Object.fromEntries(asked) };
}
