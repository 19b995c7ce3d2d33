"""Brings in a model, and an engine that has been seen to load it."""

import shutil
from pathlib import Path

from ..engine import binary
from ..errors import GatewayError
from ..models.model import LocalModel
from ..progress import Progress
from ..settings import Settings
from . import engines, pull, trial
from .build import Build
from .dialogue import Dialogue, Download
from .embedding_pull import EmbeddingPull
from .prebuilt import Prebuilt
from .pull import Pull


class Installer:
    def __init__(self, settings: Settings, model: LocalModel, user: Dialogue, later: EmbeddingPull) -> None:
        """The caller runs `later`. It is only listed here, so that one question covers all downloads."""
        self.has_consent = False
        self._later = later
        self._settings = settings
        self._model = model
        self._user = user
        self._machine = engines.Machine.detect()
        self._download: Pull | None = None
        if model.origin and not model.is_present:
            # Looked up first: it may be gated, and one question should cover all that is to come.
            self._download = pull.of_model(model)
        else:
            model.check()

    def build(self, source: Path | None) -> None:
        if self._settings.server_bin:
            raise GatewayError("LOCAL_LLM_SERVER_BIN, or server_bin in config.toml, outranks a build. Unset it.")
        build = Build(binary.native_dir(self._settings), source, self._machine.cuda_compiler)
        self._begin(build)
        self._put_in(build)

    def complete(self, *, may_build: bool) -> None:
        """Keeps the engine at hand if it loads the model, and no much faster one is to be had."""
        kind = self._settle_engine(may_build)
        if self._download:  # So far the engine has shown only that it knows the architecture.
            self._begin()
            kind = self._settle_engine(may_build)
        gpu = self._machine.gpu
        if gpu and kind.endswith("cpu"):
            self._user.say(f"The {gpu.name} is not used. Install the CUDA toolkit, and run `setup --build`.")
        elif self._machine.has_avx2 and kind == "prebuilt cpu":
            self._user.say("This engine has no AVX. With a C++ compiler, `llm-gateway setup` builds a faster one.")

    def _settle_engine(self, may_build: bool) -> engines.Installed:
        current = self._proven_kind()
        kinds = engines.wanted(engines.preference(self._machine, may_build=may_build), current)
        architecture = self._model.architecture
        for candidate in engines.candidates(kinds, self._settings, self._machine, architecture, self._user.say):
            self._begin(candidate)
            try:
                self._put_in(candidate)
                return engines.installed(self._settings)
            except GatewayError as error:
                self._user.say(str(error))
        if current is None:
            raise GatewayError(
                f"No engine that can load {self._model.name} could be installed. With a C++ compiler, "
                "`llm-gateway setup --build PATH` compiles a fresh checkout of llama.cpp. "
                "If that fails too, the model's file is faulty."
            )
        return current

    def _proven_kind(self) -> engines.Installed | None:
        engine = None
        try:
            engine = binary.find(self._settings)
            with self._user.working() as progress:
                self._prove(engine, progress)
        except GatewayError as error:
            if self._settings.server_bin:  # It would outrank anything that we install.
                raise GatewayError(
                    f"{error} LOCAL_LLM_SERVER_BIN or config.toml names it: unset that to get another."
                ) from error
            if engine:
                self._user.say(f"{error} Looking for another engine.")
            return None
        return engines.installed(self._settings)

    def _prove(self, engine: binary.Binary, progress: Progress) -> None:
        progress.say(f"trying {self._model.name} on the engine")
        trial.prove(engine, self._model, self._settings)

    def _begin(self, *engine: Build | Prebuilt) -> None:
        """Asks for consent, then downloads the model if that is still to do: a new engine is tried on it."""
        download, self._download = self._download, None
        coming: list[Download] = [*engine, *filter(None, [download])]
        if not self.has_consent and any(each.size for each in coming):
            coming += [self._later] if self._later.size else []
            self.has_consent = True
        self._user.agree_on(coming)
        if download:
            with self._user.working() as progress:
                download.run(progress)

    def _put_in(self, engine: Build | Prebuilt) -> None:
        with self._user.working() as progress:
            engine.install(progress, lambda new: self._prove(new, progress))
        if not isinstance(engine, Build):  # An unusable build of ours would outrank it.
            shutil.rmtree(binary.native_dir(self._settings), ignore_errors=True)
