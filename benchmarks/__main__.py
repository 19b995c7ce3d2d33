"""Installs the peers, and measures the gateway beside them. Run `llm-gateway setup --model tiny` first."""

import argparse
import asyncio
from pathlib import Path

from . import answers, bench, chart, documents, footprint, rows

_ALL = (
    *(answers.short, answers.overhead, answers.switch, answers.copying, answers.writing, answers.windows),
    answers.profile,
    *(rows.shortcut, rows.stand_in, rows.labelling, rows.hard_labels, rows.generating),
    *(documents.correcting, documents.copying_files),
    *(footprint.starting, footprint.commands, footprint.sizes),
)
WORK = {each.__name__: each for each in _ALL}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), help=rows.labelling.__doc__)
    parser.add_argument("--chart", type=Path, help="write an SVG here")
    options = parser.parse_args()
    async with bench.prepared(options.data) as ready:
        print("| Work | llm-gateway | Against | Result | Target | |\n|---|---|---|---|---|---|")
        for name in options.only:
            if options.data or WORK[name].__module__ != rows.__name__:
                await WORK[name](ready)
            else:
                print(f"| {name} | not run: it needs --data | | | | |")
    if options.chart:
        options.chart.write_text(chart.draw(ready.results))


asyncio.run(main())
