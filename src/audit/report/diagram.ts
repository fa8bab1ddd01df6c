/**
 * Draws cards joined by arrows. A wide screen gets an SVG that runs from left to right. A phone and a printer get a
 * nested list, whose text keeps its size and can run over several pages.
 */
import { type Content, type Html, html } from "./html.js";

export interface Card {
  readonly id: string;
  /** The cards that point to this one. They must come earlier in the list, and this card is placed under the first. */
  readonly from: readonly string[];
  readonly tone: "origin" | "plain" | "warn" | "bad";
  /** Up to four lines. */
  readonly body: Content;
}

interface Placed extends Card {
  readonly depth: number;
  /** Each branch has a row. */
  readonly branch: number;
}

type Point = readonly [x: number, y: number];

const HEIGHT = 92;
const PITCH = 106;
const MARGIN = 2;
const MOST_COLUMNS = 5;
const PAGE = 1080;
const GAP = 32;
const WIDEST = 320;

function arrow([x, y]: Point, [toX, toY]: Point, width: number, isFirst: boolean): string {
  const start = y + HEIGHT / 2;
  const end = toY + HEIGHT / 2;
  if (isFirst) return `M${x + width} ${start}H${toX - 20}V${end}H${toX - 1}`;
  // The arrow runs through the gaps between the cards, so that no card hides it.
  return `M${x + width} ${start + 20}h7V${toY - 7}H${toX - 14}V${end - 20}H${toX - 1}`;
}

function place(cards: readonly Card[]): Placed[] {
  const placed: Placed[] = [];
  let branch = -1;
  const visit = (parent: string | undefined, depth: number): void => {
    for (const [at, card] of cards.filter(({ from }) => from[0] === parent).entries()) {
      if (at > 0 || parent === undefined) branch++;
      placed.push({ ...card, depth, branch });
      visit(card.id, depth + 1);
    }
  };
  visit(undefined, 0);
  return placed;
}

function across(name: string, label: string, cards: readonly Placed[], cardWidth: number): Html {
  const corners = new Map(
    cards.map(({ id, depth, branch }): [string, Point] => [id, [depth * (cardWidth + GAP), branch * PITCH]]),
  );
  const at = (id: string): Point => corners.get(id) as Point;
  const extent = (axis: 0 | 1): number => Math.max(...[...corners.values()].map((corner) => corner[axis]));
  const width = extent(0) + cardWidth + 22;
  const height = extent(1) + HEIGHT + 2 * MARGIN;
  const head = `${name}-head`;
  const arrows = cards.flatMap(({ id, from, tone }) =>
    from.map((source, index) => {
      const path = arrow(at(source), at(id), cardWidth, index === 0);
      return html`<path class="arrow ${tone}" d="${path}" marker-end="url(#${head})"/>`;
    }),
  );
  const boxes = cards.map(({ id, tone, body }) => {
    const box = html`x="${at(id)[0]}" y="${at(id)[1]}" width="${cardWidth}" height="${HEIGHT}"`;
    return html`<g class="card ${tone}"><rect ${box} rx="6"/><foreignObject ${box}><div>${body}</div></foreignObject></g>`;
  });
  return html`<svg class="across" role="group" aria-label="${label}" width="${width}"
    viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">
    <marker id="${head}" markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" refX="7" refY="4" orient="auto">
    <path d="M0 0L8 4L0 8z"/></marker>${arrows}${boxes}</svg>`;
}

function outline(cards: readonly Card[], parent?: string): Content {
  const items = cards
    .filter(({ from }) => from[0] === parent)
    .map(({ id, tone, body }) => html`<li><div class="card ${tone}">${body}</div>${outline(cards, id)}</li>`);
  return items.length > 0 && html`<ul>${items}</ul>`;
}

export function diagram(name: string, label: string, cards: readonly Card[]): Html {
  const placed = place(cards);
  const columns = Math.max(...placed.map(({ depth }) => depth)) + 1;
  const width = Math.min(WIDEST, Math.floor((PAGE + GAP) / columns) - GAP);
  return html`<div class="diagram">${columns <= MOST_COLUMNS && across(name, label, placed, width)}
    <div class="outline" role="group" aria-label="${label}">${outline(cards)}</div></div>`;
}
