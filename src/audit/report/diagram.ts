/**
 * Draws cards joined by arrows, as SVG. Each diagram has two layouts: left to right for a wide page, and an indented
 * outline for a narrow one.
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
  /** `branch` is the card's row when each branch has a row, and `line` is its row when each card has one. */
  readonly branch: number;
  readonly line: number;
}

type Point = readonly [x: number, y: number];

interface Layout {
  readonly name: string;
  readonly width: number;
  corner(card: Placed): Point;
  arrow(from: Point, to: Point, isFirst: boolean): string;
}

const [HEIGHT, PITCH, MARGIN] = [92, 106, 2];
const [MOST_COLUMNS, PAGE, GAP, WIDEST] = [5, 1080, 32, 320];

const across = (width: number): Layout => ({
  name: "across",
  width,
  corner: ({ depth, branch }) => [depth * (width + GAP), branch * PITCH],
  arrow([x, y], [toX, toY], isFirst) {
    const [start, end] = [y + HEIGHT / 2, toY + HEIGHT / 2];
    if (isFirst) return `M${x + this.width} ${start}H${toX - 20}V${end}H${toX - 1}`;
    // The arrow runs through the gaps between the cards, so that no card hides it.
    return `M${x + this.width} ${start + 20}h7V${toY - 7}H${toX - 14}V${end - 20}H${toX - 1}`;
  },
});

const OUTLINE: Layout = {
  name: "outline",
  width: 270,
  corner: ({ depth, line }) => [depth * 26, line * PITCH],
  arrow([x, y], [toX, toY], isFirst) {
    if (isFirst) return `M${x + 10} ${y + HEIGHT}V${toY + HEIGHT / 2}H${toX - 1}`;
    const [start, end] = [y + HEIGHT / 2, toY + HEIGHT / 2];
    return `M${x + this.width} ${start}H${Math.max(x, toX) + this.width + 18}V${end}H${toX + this.width + 1}`;
  },
};

function place(cards: readonly Card[]): Placed[] {
  const placed: Placed[] = [];
  let branch = -1;
  const visit = (parent: string | undefined, depth: number): void => {
    for (const [at, card] of cards.filter(({ from }) => from[0] === parent).entries()) {
      if (at > 0 || parent === undefined) branch++;
      placed.push({ ...card, depth, branch, line: placed.length });
      visit(card.id, depth + 1);
    }
  };
  visit(undefined, 0);
  return placed;
}

function draw(name: string, label: string, cards: readonly Placed[], layout: Layout): Html {
  const corners = new Map(cards.map((card) => [card.id, layout.corner(card)]));
  const at = (id: string): Point => corners.get(id) as Point;
  const extent = (axis: 0 | 1): number => Math.max(...[...corners.values()].map((corner) => corner[axis]));
  const [width, height] = [extent(0) + layout.width + 22, extent(1) + HEIGHT + 2 * MARGIN];
  const head = `${name}-${layout.name}-head`;
  const arrows = cards.flatMap(({ id, from, tone }) =>
    from.map((source, index) => {
      const path = layout.arrow(at(source), at(id), index === 0);
      return html`<path class="arrow ${tone}" d="${path}" marker-end="url(#${head})"/>`;
    }),
  );
  const boxes = cards.map(({ id, tone, body }) => {
    const box = html`x="${at(id)[0]}" y="${at(id)[1]}" width="${layout.width}" height="${HEIGHT}"`;
    return html`<g class="card ${tone}"><rect ${box} rx="6"/><foreignObject ${box}><div>${body}</div></foreignObject></g>`;
  });
  return html`<svg class="${layout.name}" role="group" aria-label="${label}" width="${width}"
    viewBox="${-MARGIN} ${-MARGIN} ${width} ${height}">
    <marker id="${head}" markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" refX="7" refY="4" orient="auto">
    <path d="M0 0L8 4L0 8z"/></marker>${arrows}${boxes}</svg>`;
}

export function diagram(name: string, label: string, cards: readonly Card[]): Html {
  const placed = place(cards);
  const columns = Math.max(...placed.map(({ depth }) => depth)) + 1;
  const width = Math.min(WIDEST, Math.floor((PAGE + GAP) / columns) - GAP);
  const layouts = columns <= MOST_COLUMNS ? [across(width), OUTLINE] : [OUTLINE];
  return html`<div class="diagram">${layouts.map((layout) => draw(name, label, placed, layout))}</div>`;
}
