"""Draws the speed ratios as an SVG."""

import math
from html import escape

from .bench import Result

_ONE, _DOUBLING, _ROW = 470, 80, 26  # Pixels: where 1x stands, from there to 2x, and from one bar to the next.


def draw(results: list[Result]) -> str:
    rows = [result for result in results if result.ratio]
    doublings = math.ceil(math.log2(max(2, *(row.ratio for row in rows))))
    height, width = _ROW * len(rows) + 66, _ONE + _DOUBLING * doublings + 60
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">',
        "<style>text { font: 13px sans-serif }</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22">How many times as fast as the peer (orange: target missed)</text>',
    ]
    for step in range(doublings + 1):
        parts += [
            f'<path d="M{_ONE + step * _DOUBLING} 32V{height - 28}" stroke="{"#ddd" if step else "#222"}"/>',
            f'<text x="{_ONE + step * _DOUBLING}" y="{height - 12}" text-anchor="middle">{2**step}x</text>',
        ]
    for index, row in enumerate(rows):
        top, end = 38 + index * _ROW, _ONE + round(math.log2(row.ratio) * _DOUBLING)
        label = escape(f"{row.work.partition(', per')[0]}, against {row.peer}")
        colour = "#d9822b" if row.met is False else "#3572a5"
        parts += [
            f'<text x="{_ONE - 24}" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{min(end, _ONE)}" y="{top}" width="{abs(end - _ONE)}" height="18" fill="{colour}"/>',
            f'<text x="{max(end, _ONE) + 6}" y="{top + 14}">{row.ratio:.2f}x</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
