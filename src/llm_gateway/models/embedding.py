"""The embedding model's files. They have a folder of their own, where nothing looks for a chat model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..settings import Settings

NAME = "embeddings"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_NAME = "all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WITHOUT_IT = f"Until you run `llm-gateway pull {NAME}`, `read` matches by words alone, and labelling is slower."


@dataclass(frozen=True)
class ModelFile:
    remote_path: str
    size: int
    sha256: str

    def path(self, folder: Path) -> Path:
        return folder / PurePosixPath(self.remote_path).name

    def is_whole(self, folder: Path) -> bool:
        try:
            with self.path(folder).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except OSError:
            return False


WEIGHTS = ModelFile(
    "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
)
TOKENIZER = ModelFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0")
PARTS = (WEIGHTS, TOKENIZER)


def folder_of(settings: Settings) -> Path:
    return settings.models_dir / FOLDER_NAME


def lacking(folder: Path) -> list[ModelFile]:
    """What is missing or damaged."""
    return [part for part in PARTS if not part.is_whole(folder)]
