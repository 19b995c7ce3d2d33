"""Projects written as one text, in which a line `-- PATH --` opens each file.

A file with `MODULE` in its path is written once for each module, with `TITLE` as its name in a class's spelling.
What stands between « and » is repeated for each `NAME`d function, and its `NUMBER`: those of the file's module,
or those of every module in a file that has none.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from .cases import Case, write
from .logs import Cause
from .toolbox import Toolbox


@dataclass(frozen=True)
class Subject:
    """The words from which a project's bulk is made."""

    modules: list[str]
    actions: list[str]

    def expand(self, text: str, modules: list[str]) -> str:
        def each(block: re.Match[str]) -> str:
            return "".join(
                block[1].replace("NAME", f"{module}_{action}").replace("NUMBER", str(number)).replace("MODULE", module)
                for module in modules
                for number, action in enumerate(self.actions, 2)
            )

        return re.sub(r"«(.*?)»", each, text, flags=re.DOTALL)

    def files(self, archive: str) -> dict[str, str]:
        _, *parts = re.split(r"^-- (\S+) --\n", archive, flags=re.MULTILINE)
        files = {}
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            if "MODULE" not in path and "TITLE" not in path:
                files[path] = self.expand(text, self.modules)
                continue
            for module in self.modules:
                name, body = (
                    part.replace("MODULE", module).replace("TITLE", module.title())
                    for part in (path, self.expand(text, [module]))
                )
                files[name] = body
        return files

    def case(self, name: str, script: str, archive: str, *causes: str) -> Case:
        """A cause has a fact on each line. In a fact, `@{text}` is the number of the one line that holds the text."""

        def plant(project: Path, tools: Toolbox) -> list[Cause]:
            files = self.files(archive)
            write(project, files)
            if "package.json" in files:
                (project / "node_modules").symlink_to(tools.folder / "node/node_modules")
            lines = [line for text in files.values() for line in enumerate(text.splitlines(), 1)]

            def number(place: re.Match[str]) -> str:
                (found,) = {number for number, line in lines if place[1] in line}
                return str(found)

            numbered = (re.sub(r"@\{(.+?)\}", number, cause).strip() for cause in causes)
            return [[[fact.strip()] for fact in cause.splitlines()] for cause in numbered]

        return Case(name, shlex.join(["bash", "-c", script]), "generated", plant)
