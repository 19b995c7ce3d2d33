"""The user's own entries, in `models/models.toml`. `docs/models.md` gives the format."""

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from ..errors import GatewayError
from .model import LocalModel, Model, RemoteModel

_SAMPLING = {"temperature", "top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty", "frequency_penalty"}
# The supervisor relies on these, to find the sidecar and to share its context safely.
_RESERVED = {
    *("--host", "--port", "--api-prefix", "--api-key", "--api-key-file", "-a", "--alias"),
    *("-m", "--model", "-c", "--ctx-size", "-np", "--parallel"),
}


def _own_flags(flags: tuple[str, ...]) -> tuple[str, ...]:
    if taken := _RESERVED & {flag.partition("=")[0].replace("_", "-") for flag in flags}:
        raise ValueError(f"{', '.join(sorted(taken))} is set by the gateway (see the keys path, context and slots)")
    return flags


def _base_url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must look like http://host:port/v1")
    if parts.username or parts.query:
        raise ValueError("a key belongs in the variable that api_key_env names, not in the URL")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    context: int | None = Field(None, ge=512)
    slots: int = Field(4, ge=1, le=64)
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=0)
    min_p: float | None = Field(None, ge=0, le=1)
    repeat_penalty: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None

    @property
    def sampling(self) -> dict[str, float]:
        return self.model_dump(include=_SAMPLING, exclude_none=True)


class _File(_Entry):
    path: Path
    flags: Annotated[tuple[str, ...], AfterValidator(_own_flags)] = ()


class _Server(_Entry):
    url: Annotated[str, AfterValidator(_base_url)]
    model: str | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")


def parse(entries: dict[str, Any], source: Path, default_context: int) -> list[Model]:
    return [_model(name, _validate(name, entry, source), source, default_context) for name, entry in entries.items()]


def _validate(name: str, entry: object, source: Path) -> _File | _Server:
    if not isinstance(entry, dict) or ("path" in entry) == ("url" in entry):
        raise GatewayError(
            f"[{name}] in {source} must be a table with either `path` or `url`. "
            'Put a name with dots or spaces in quotes: ["qwen3.5"].'
        )
    kind = _File if "path" in entry else _Server
    try:
        return kind.model_validate(entry)
    except ValidationError as error:
        faults = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise GatewayError(f"[{name}] in {source}: {faults}. The keys are: {', '.join(kind.model_fields)}.") from None


def _model(name: str, entry: _File | _Server, source: Path, default_context: int) -> Model:
    if isinstance(entry, _File):
        return LocalModel(
            name=name,
            path=source.parent / entry.path.expanduser(),
            context=entry.context or default_context,
            slots=entry.slots,
            sampling=entry.sampling,
            flags=entry.flags,
        )
    return RemoteModel(
        name=name,
        url=entry.url,
        served_name=entry.model or name,
        key_variable=entry.api_key_env,
        context=entry.context or 4096,  # Ollama's default.
        slots=entry.slots,
        sampling=entry.sampling,
    )
