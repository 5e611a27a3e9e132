"""The plot of race.py, as SVG: a row for each case, and in it a mark for each peer."""

from __future__ import annotations

import math
from html import escape

WIDTH, LEFT, RIGHT, ROW, MARGIN = 800, 190, 760, 20, 12
LEGEND_COLUMNS = 4
# Okabe and Ito's colours, each with a shape of its own.
MARKS = [
    ("#0072b2", "m-5,0a5,5 0 1 0 10,0a5,5 0 1 0 -10,0"),
    ("#d55e00", "m-4.5,-4.5h9v9h-9z"),
    ("#009e73", "m0,-6l6,10.5h-12z"),
    ("#cc79a7", "m0,-6l6,6l-6,6l-6,-6z"),
    ("#e69f00", "m0,6l6,-10.5h-12z"),
    ("#56b4e9", "m-2,-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"),
]
TICKS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" {style}>{escape(words)}</text>'


def mark(peer: int, x: float, y: float) -> str:
    colour, shape = MARKS[peer % len(MARKS)]
    return f'<path d="M{x:.1f},{y:.1f}{shape}" fill="{colour}" fill-opacity="0.85"/>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f},{y1:.1f}L{x2:.1f},{y2:.1f}" stroke="{colour}"/>'


def x_of(ratio: float) -> float:
    """What is off the scale lies at its end."""
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return LEFT + (RIGHT - LEFT) * min(max(share, 0), 1)


def legend(peers: list[str], top: float) -> list[str]:
    parts = []
    for peer, name in enumerate(peers):
        row, column = divmod(peer, LEGEND_COLUMNS)
        x, y = LEFT + column * (RIGHT - LEFT) / LEGEND_COLUMNS, top + row * ROW
        parts += [mark(peer, x, y), text(x + MARGIN, y, name)]
    return parts


def scale(top: float, bottom: float) -> list[str]:
    parts = []
    for tick in TICKS:
        label = f"{tick:g}" if tick >= 1 else f"1/{1 / tick:g}"
        label = {TICKS[0]: f"≤ {label}", 1: "Sluice", TICKS[-1]: f"≥ {label}"}.get(tick, label)
        parts.append(line(x_of(tick), top, x_of(tick), bottom, "#222" if tick == 1 else "#ddd"))
        for y in (top - MARGIN, bottom + MARGIN):
            parts.append(text(x_of(tick), y, label, 'text-anchor="middle"'))
    return parts


def draw(groups: dict[str, dict[str, list[float]]], peers: list[str]) -> str:
    """By group and case, `groups` has each peer's time over Sluice's."""
    title = "Each peer's time over Sluice's: right of the line, Sluice is faster"
    top = y = (4 + (len(peers) - 1) // LEGEND_COLUMNS) * ROW + MARGIN
    rows = []
    for group, cases in groups.items():
        rows.append(text(MARGIN, y + ROW / 2, group, 'font-weight="bold"'))
        y += ROW
        for case, ratios in cases.items():
            middle = y + ROW / 2
            rows += [text(2 * MARGIN, middle, case), line(LEFT, middle, RIGHT, middle, "#eee")]
            rows += [mark(peer, x_of(ratio), middle) for peer, ratio in enumerate(ratios)]
            y += ROW
    height = y + 2 * ROW
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(MARGIN, ROW, title, 'font-size="15" font-weight="bold"'),
        *legend(peers, 2 * ROW + MARGIN / 2),
        *scale(top, y),
        *rows,
        "</svg>\n",
    ]
    return "\n".join(parts)
