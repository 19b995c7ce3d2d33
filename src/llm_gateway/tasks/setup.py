"""From nothing to a working, registered gateway. Each step changes only what is missing."""

import asyncio
import os
from dataclasses import dataclass
from pathlib import Path

from llm_gateway_supervisor import client

from .. import settings
from ..claude.config import settings_file
from ..engine import binary
from ..errors import GatewayError
from ..inference.completion import Listener
from ..install.dialogue import Dialogue
from ..install.embedding_pull import EmbeddingPull
from ..install.installer import Installer
from ..models import catalog, embedding
from ..models.model import LocalModel, Model
from ..progress import Progress
from . import ask, condense, connect
from .window import Window

# What setup installs, and where, depends on these. A window without them would not find it.
_SAVED_VARIABLES = ("project_dir", "server_bin", "ctx_size", "ngl")


@dataclass(frozen=True)
class Options:
    model: str | None
    may_build: bool
    must_build: bool
    source: Path | None
    register: bool
    condense: bool


class Setup:
    def __init__(self, options: Options, dialogue: Dialogue) -> None:
        self._options = options
        self._user = dialogue
        self._settings = settings.load()
        self._embeddings = EmbeddingPull(embedding.folder_of(self._settings))

    def run(self) -> None:
        model = catalog.find(self._settings, self._options.model or self._settings.model)
        will_condense = self._options.condense and not condense.was_turned_off()
        if will_condense and not condense.is_on():
            self._user.say(
                f"Setup will turn on condensing, in {settings_file()}: Claude then sees a digest in place of the long "
                "output of a build or test. --no-condense declines."
            )
        has_consent = self._install(model) if isinstance(model, LocalModel) else False
        self._save_choices(model)
        if self._options.register:
            connect.connect(self._settings, self._user)
        if will_condense:
            self._condense()
        elif self._options.condense:
            self._user.say("Condensing stays off, as you left it. `llm-gateway condense on` turns it on.")
        self._install_embeddings(has_consent)
        self._try_out(model)

    def _install(self, model: LocalModel) -> bool:
        """Whether the user has agreed to downloads, and so to the embedding model."""
        installer = Installer(self._settings, model, self._user, self._embeddings)
        if self._options.must_build:
            installer.build(self._options.source)
        else:
            installer.complete(may_build=self._options.may_build)
        self._user.say(f"Engine: {binary.find(self._settings).path}")
        self._user.say(f"Model: {model.name} ({model.path})")
        return installer.has_consent

    def _install_embeddings(self, has_consent: bool) -> None:
        try:
            if self._embeddings.size:
                if not has_consent:
                    self._user.agree_on([self._embeddings])
                with self._user.working() as progress:
                    self._embeddings.run(progress)
            self._user.say(f"Embedding model: {self._embeddings.folder}")
        except (GatewayError, OSError) as error:  # All else works without it.
            self._user.say(f"The embedding model was not installed: {error}\n{embedding.WITHOUT_IT}")

    def _condense(self) -> None:
        try:
            self._user.say(condense.turn_on(self._settings))
        except GatewayError as error:  # All else works without it.
            self._user.say(f"Condensing was not turned on: {error}")

    def _save_choices(self, model: Model) -> None:
        given = [name for name in _SAVED_VARIABLES if os.environ.get(settings.variable(name), "").strip()]
        choices = {name: str(getattr(self._settings, name)) for name in given}
        if self._options.model or (os.environ.get(settings.variable("model")) and "model" not in settings.saved()):
            choices["model"] = model.name
        if not choices.items() <= settings.saved().items():
            settings.save(**choices)
            self._user.say(f"Saved {', '.join(choices)} in {settings.config_file()}")

    def _try_out(self, model: Model) -> None:
        question = ask.Question("What is the capital of France?", max_tokens=64, model=model.name, think=False)

        async def run(progress: Progress) -> ask.Answer:
            window = Window()
            async with client.borrowing(window.settings.daemon):
                return await ask.ask(window, question, Listener(progress.say))

        with self._user.working() as progress:
            answer = asyncio.run(run(progress))
        self._user.say(f"Test: {question.prompt}\n{answer.reply.answer}\n{answer.footer}")
