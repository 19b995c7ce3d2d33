"""Lists and downloads files on Hugging Face."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import httpx2
import tenacity
from huggingface_hub import HfApi, RepoFile, constants, errors, get_session, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from ..errors import GatewayError

_TRIES = 5


@dataclass(frozen=True)
class RemoteFile:
    repository: str
    path: str
    size: int
    blob_id: str
    sha256: str | None
    revision: str | None = None

    def is_at(self, path: Path) -> bool:
        if path.stat().st_size != self.size:
            return False
        # A file outside LFS has only git's name for it, which hashes a header too.
        digest = hashlib.sha256() if self.sha256 else hashlib.sha1(b"blob %d\0" % self.size, usedforsecurity=False)
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: digest).hexdigest() == (self.sha256 or self.blob_id)

    def partial(self, folder: Path) -> Path:
        """Named by content, so that a file which has changed upstream is never spliced onto the old one."""
        return folder / f".{self.blob_id}.partial"

    def missing_bytes(self, folder: Path) -> int:
        partial = self.partial(folder)
        return self.size - (partial.stat().st_size if partial.exists() else 0)


def list_files(repository: str) -> list[RemoteFile]:
    with _explained(repository):
        # The listing would retry an unreachable hub for half a minute before it said so.
        get_session().head(hf_hub_url(repository, "README.md"), timeout=30)
        return [
            RemoteFile(repository, entry.path, entry.size, entry.blob_id, entry.lfs.sha256 if entry.lfs else None)
            for entry in HfApi().list_repo_tree(repository, recursive=True)
            if isinstance(entry, RepoFile)
        ]


def download(file: RemoteFile, target: Path, on_size: Callable[[int], None]) -> None:
    """Not `hf_hub_download`, which starts again from nothing after its process was killed."""
    partial = file.partial(target.parent)
    with _explained(file.repository), partial.open("ab") as sink:
        _fetch_rest(file, sink, on_size)
    if file.sha256 and not file.is_at(partial):
        partial.unlink()
        raise GatewayError(f"{file.path} arrived damaged: its checksum is wrong. Run the command again.")
    partial.replace(target)


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(httpx2.TransportError),
    stop=tenacity.stop_after_attempt(_TRIES),
    wait=tenacity.wait_exponential(multiplier=0.5),
    reraise=True,
)
def _fetch_rest(file: RemoteFile, sink: BinaryIO, on_size: Callable[[int], None]) -> None:
    if sink.tell() >= file.size:
        return
    url = hf_hub_url(file.repository, file.path, revision=file.revision)
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if sink.tell():
        headers["Range"] = f"bytes={sink.tell()}-"
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with get_session().stream("GET", url, headers=headers, timeout=timeout, follow_redirects=True) as response:
        hf_raise_for_status(response)
        if response.status_code != httpx2.codes.PARTIAL_CONTENT:  # A server may send it all again.
            sink.seek(0)
            sink.truncate()
        for block in response.iter_bytes():
            sink.write(block)
            on_size(sink.tell())
    if sink.tell() < file.size:
        raise httpx2.ReadError(f"{file.path} ended after {sink.tell()} of {file.size} bytes")


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    page = f"{constants.ENDPOINT}/{repository}"
    try:
        yield
    except errors.HFValidationError as error:
        raise GatewayError(f"{repository!r} is not a repository's name. Give it as owner/repo.") from error
    except errors.GatedRepoError as error:
        raise GatewayError(
            f"{repository} is gated. Accept its terms at {page}, then set HF_TOKEN to a token of that account."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise GatewayError(f"{repository} was not found. Check the name; if it is private, set HF_TOKEN.") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        if status == httpx2.codes.NOT_FOUND:
            raise GatewayError(f"{repository} was not found. Check the name at {page}.") from error
        step = "It may be gated (set HF_TOKEN), or blocked on this network" if status in (401, 403) else "Try later"
        raise GatewayError(f"{constants.ENDPOINT} answered {status} for {repository}. {step}.") from error
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled) as error:
        raise GatewayError(
            f"{constants.ENDPOINT} is unreachable ({error}). Check the network, and run the command again: "
            "it goes on where it stopped."
        ) from error
