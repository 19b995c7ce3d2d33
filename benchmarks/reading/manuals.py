"""Sets in other languages, on texts that are fetched with `apt-get download`."""

import gzip
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

from . import cases


def build(root: Path) -> None:
    for split, sets in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        for language, entry in sets.items():
            text = fetch(entry["package"], entry["file"])
            asked = [cases.Case(question, [_paragraph(text, phrase)]) for question, phrase in entry["questions"]]
            cases.write(root / split / language, {entry["file"].removesuffix(".gz"): text}, asked)


def fetch(package: str, file: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True, capture_output=True)
        subprocess.run(["dpkg-deb", "-x", *Path(folder).glob("*.deb"), folder], check=True)
        packed = next(path for path in Path(folder).rglob(file) if path.is_file())
        return gzip.decompress(packed.read_bytes()).decode()


def _paragraph(text: str, phrase: str) -> str:
    found = [each for each in re.split(r"\n\s*\n", text) if "".join(phrase.split()) in "".join(each.split())]
    if len(found) != 1:
        raise SystemExit(f"{len(found)} paragraphs have {phrase!r}. The manual has changed: correct manuals.toml.")
    return found[0].strip()
