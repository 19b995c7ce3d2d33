"""Draws the speed ratios as an SVG."""

from html import escape

from .bench import Result

_LEFT, _SCALE, _ROW = 400, 64, 26


def draw(results: list[Result]) -> str:
    rows = [result for result in results if result.ratio]
    height, width = _ROW * len(rows) + 56, _LEFT + round(_SCALE * max(row.ratio for row in rows)) + 70
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">',
        "<style>text { font: 13px sans-serif }</style>",
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22">How many times as fast as the peer (dashed: 1x; orange: target missed)</text>',
    ]
    for index, row in enumerate(rows):
        top, length = 38 + index * _ROW, round(row.ratio * _SCALE)
        label = escape(f"{row.work.partition(', per')[0]}, against {row.peer}")
        colour = "#d9822b" if row.met is False else "#3572a5"
        parts += [
            f'<text x="{_LEFT - 8}" y="{top + 14}" text-anchor="end">{label}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{length}" height="18" fill="{colour}"/>',
            f'<text x="{_LEFT + max(length, _SCALE) + 6}" y="{top + 14}">{row.ratio:.2f}x</text>',
        ]
    line = f'<path d="M{_LEFT + _SCALE} 32V{height - 14}" stroke="#222" stroke-dasharray="4 3"/>'
    return "\n".join([*parts, line, "</svg>\n"])
