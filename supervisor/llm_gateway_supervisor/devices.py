"""The GPUs that an engine can use, as its `--list-devices` prints them."""

import re
from dataclasses import dataclass

_LINE = re.compile(r"^ +(?!BLAS|CPU)(\w+?)(\d*): (.+?) \(\d+ MiB(?:, (\d+) MiB free)?", re.MULTILINE)


@dataclass(frozen=True)
class Device:
    backend: str
    number: str
    name: str
    free_mebibytes: int

    def __str__(self) -> str:
        return f"{self.backend}{self.number}: {self.name}"


def parse(listing: str) -> list[Device]:
    return [Device(backend, number, name, int(free or 0)) for backend, number, name, free in _LINE.findall(listing)]
