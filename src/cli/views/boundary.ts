/** A run's boundary, as a dry run prints it. */

import type { BoundarySummary } from "../../guards/sandbox/index.js";
import { type Line, styled } from "../io/terminal.js";

function section(title: string, items: readonly string[], otherwise?: string): Line[] {
  const shown = items.length > 0 ? items : otherwise ? [otherwise] : [];
  return shown.length > 0 ? [[styled("bold", title)], ...shown.map((item) => `  ${item}`)] : [];
}

export function boundaryLines(boundary: BoundarySummary, requests: readonly string[]): Line[] {
  const isSetting = (path: string): boolean => path.startsWith("/etc/");
  const provided = boundary.provided.filter((path) => !isSetting(path));
  return [
    ...section("It can read and write", boundary.write, "nothing of this machine"),
    ...section("It can read", boundary.read),
    ...section("It cannot change", boundary.read_only),
    ...section("Hidden from it, besides all that is not listed", boundary.hidden),
    ...section("Its own", [
      `${boundary.home}, a private home that lasts between runs`,
      "/tmp and /var/tmp, for this run",
    ]),
    ...section("Programs and settings that it can read", [
      ...provided,
      `${boundary.provided.filter(isSetting).length} files and folders in /etc`,
    ]),
    ...section("Requests, each decided by the gate", requests, "the token has no entry for fetch"),
    ...section(
      "Credentials that stay outside",
      boundary.credentials.map(({ name, hosts }) => `${name}, for ${hosts.join(", ")}`),
    ),
    ...section("Variables", [boundary.variables.join(" ")]),
  ];
}
