/** What one grant gains and loses against another. */

import { clip, writeJson } from "../../core/index.js";
import type { Difference, GrantDiff } from "../../grants/index.js";
import { type Line, type Style, styled } from "../io/terminal.js";
import type { Names } from "./names.js";

export function differenceLines({ gained, lost }: GrantDiff, who: Names): Line[] {
  const section = (title: string, sign: string, style: Style, all: readonly Difference[]): Line[] => [
    ...(all.length > 0 ? [[styled("bold", title)]] : []),
    ...all.flatMap(({ text, example }): Line[] => [
      [styled(style, `  ${sign} `), who.within(text)],
      ...(example ? [[styled("dim", `      such as ${example.action} ${clip(writeJson(example.args), 200)}`)]] : []),
    ]),
  ];
  return [...section("Gained:", "+", "red", gained), ...section("Lost:", "-", "green", lost)];
}
