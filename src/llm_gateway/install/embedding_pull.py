"""Brings the embedding model into `models/`. Its files are fixed, so nothing need be looked up first."""

from dataclasses import dataclass
from pathlib import Path

from ..models import embedding
from ..progress import Progress
from ..sizes import human
from . import hub
from .staging import exclusive, need_space


@dataclass(frozen=True)
class EmbeddingPull:
    folder: Path
    description = "the embedding model"

    @property
    def size(self) -> int:
        """0 if all is there, and whole."""
        return sum(part.size for part in embedding.lacking(self.folder))

    def run(self, progress: Progress) -> None:
        """Replaces what is damaged, too."""
        with exclusive(self.folder):
            need_space(self.folder, self.size)
            for part in embedding.lacking(self.folder):
                self._fetch(part, progress)

    def _fetch(self, part: embedding.ModelFile, progress: Progress) -> None:
        note = f"downloading {self.description} ({human(part.size)})"
        file = hub.RemoteFile(
            embedding.REPOSITORY, part.remote_path, part.size, part.sha256, part.sha256, embedding.REVISION
        )
        hub.download(file, part.path(self.folder), lambda size: progress.count(note, size, part.size))
