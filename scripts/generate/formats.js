// trustchain-formats(5), from the Markdown of docs/reference/formats.md. A construct that it cannot set is an error.
import { marked } from "marked";
import { bold, escaped, heading, italic, item, page, paragraph, tagged, verbatim } from "./roff.js";

function inline({ tokens }) {
  return tokens.map(span).join("");
}

function span(token) {
  switch (token.type) {
    case "codespan":
      return bold(token.text);
    case "strong":
    case "em":
      return (token.type === "em" ? italic : bold)(token.text.replaceAll("`", ""));
    case "link":
      return token.href.startsWith("#") || token.text === token.href
        ? inline(token)
        : `${inline(token)} (${escaped(token.href)})`;
    case "text":
    case "paragraph":
    case "escape":
      return token.tokens ? inline(token) : escaped(token.text);
    default:
      throw new Error(`cannot set ${token.type} in a man page: ${token.raw}`);
  }
}

/** A terminal is too narrow for columns of prose, so each row becomes an entry under its first cell. */
function row([first, ...rest], [, ...titles]) {
  const cells = rest.map((cell, at) => cell.text && (rest.length > 1 ? `${inline(titles[at])}: ` : "") + inline(cell));
  return cells.some(Boolean) ? tagged(inline(first), ...cells.filter(Boolean)) : paragraph(inline(first));
}

function entry({ tokens: [first, ...rest] }, mark) {
  const more = rest.flatMap(block);
  return [item(mark, span(first)), more.length > 0 ? [".RS 4", more, ".RE"] : []];
}

function block(token) {
  switch (token.type) {
    case "space":
      return [];
    case "heading": {
      const title = token.text.replaceAll("`", "");
      if (token.depth > 2) return heading(title, "SS");
      return heading(token.depth === 1 ? "DESCRIPTION" : title.toUpperCase());
    }
    case "code":
      return verbatim(token.text);
    case "table":
      return token.rows.map((cells) => row(cells, token.header));
    case "list":
      return token.items.map((one, at) => entry(one, token.ordered ? `${token.start + at}.` : "\\(bu"));
    default:
      return paragraph(span(token));
  }
}

export function formatsPage(markdown) {
  const body = [marked.lexer(markdown).map(block), heading("SEE ALSO"), paragraph(`${bold("trustchain")}(1)`)];
  return page("trustchain-formats", 5, "The files that trustchain reads and writes", body);
}
