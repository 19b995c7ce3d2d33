"""From nothing to a working, registered gateway. Each step changes only what is missing."""

import asyncio
import os
import shlex
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from llm_gateway_supervisor import client

from .. import binary, catalog, settings
from ..completion import Listener
from ..errors import GatewayError
from ..model import LocalModel, Model
from ..progress import Progress
from ..sizes import human
from ..tasks import ask
from ..window import Window
from . import engines, registration
from .build import Build

if TYPE_CHECKING:
    from .prebuilt import Prebuilt

# What setup installs, and where, depends on these. A window without them would not find it.
_SAVED_VARIABLES = ("project_dir", "server_bin", "ctx_size", "ngl")


class Download(Protocol):
    @property
    def description(self) -> str: ...
    @property
    def size(self) -> int: ...


@dataclass(frozen=True)
class Dialogue:
    say: Callable[[str], None]
    consent: Callable[[str], None]
    """Raises unless the user agrees, or has agreed to everything."""
    offer: Callable[[str], bool]
    """Only a person at a terminal can accept."""
    working: Callable[[], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class Options:
    model: str | None
    may_build: bool
    must_build: bool
    source: Path | None
    register: bool


class Setup:
    def __init__(self, options: Options, dialogue: Dialogue) -> None:
        self._options = options
        self._user = dialogue
        self._settings = settings.load()
        self._pending: list[Download] = []

    def run(self) -> None:
        model = catalog.find(self._settings, self._options.model or self._settings.model)
        if isinstance(model, LocalModel):
            self._install(model)
        self._save_choices(model)
        if self._options.register:
            self._register()
            self._offer_root()
        self._try_out(model)

    def _install(self, model: LocalModel) -> None:
        download = None
        if model.source and not model.is_present:
            from . import pull

            # Looked up first: it may be gated, and one question should cover all that is to come.
            self._pending.append(download := pull.of_model(model))
        else:
            model.check()
        self._install_engine(model.architecture)
        self._user.say(f"Engine: {binary.find(self._settings).path}")
        if download:
            self._confirm()
            with self._user.working() as progress:
                download.run(progress)
        self._user.say(f"Model: {model.name} ({model.path})")

    def _install_engine(self, architecture: str | None) -> None:
        machine, chosen = engines.Machine.detect(), self._settings
        if self._options.must_build:
            if chosen.server_bin:
                raise GatewayError("LOCAL_LLM_SERVER_BIN, or server_bin in config.toml, outranks a build. Unset it.")
            build = Build(binary.native_dir(chosen), self._options.source, machine.cuda_compiler, architecture)
            self._confirm(build)
            self._put_in(build)
            return
        order = engines.preference(machine, may_build=self._options.may_build)
        kinds = engines.wanted(order, engines.installed(chosen, architecture))
        for candidate in engines.candidates(kinds, chosen, machine, architecture, self._user.say):
            self._confirm(candidate)
            try:
                self._put_in(candidate)
                break
            except GatewayError as error:
                self._user.say(str(error))
        self._judge(engines.installed(chosen, architecture), machine)

    def _put_in(self, engine: "Build | Prebuilt") -> None:
        with self._user.working() as progress:
            engine.install(progress)
        if not isinstance(engine, Build):  # An unusable build of ours would outrank it.
            shutil.rmtree(binary.native_dir(self._settings), ignore_errors=True)

    def _judge(self, kind: str | None, machine: engines.Machine) -> None:
        if kind is None:
            raise GatewayError(
                "No engine that can load the model could be installed. "
                "Install a C++ compiler, and run `llm-gateway setup --build`."
            )
        if machine.gpu and kind.endswith("cpu"):
            self._user.say(f"The {machine.gpu.name} is not used. Install the CUDA toolkit, and run `setup --build`.")
        elif machine.has_avx2 and kind == "prebuilt cpu":
            self._user.say("This engine has no AVX. With a C++ compiler, `llm-gateway setup` builds a faster one.")

    def _confirm(self, *more: Download) -> None:
        downloads, self._pending = [*more, *self._pending], []
        for each in downloads:
            self._user.say(f"To install: {each.description}, {human(each.size)} to download")
        if size := sum(each.size for each in downloads):
            self._user.consent(f"Download {human(size)}?")

    def _save_choices(self, model: Model) -> None:
        given = [name for name in _SAVED_VARIABLES if os.environ.get(settings.variable(name), "").strip()]
        choices = {name: str(getattr(self._settings, name)) for name in given}
        if self._options.model or (os.environ.get(settings.variable("model")) and "model" not in settings.saved()):
            choices["model"] = model.name
        if not choices.items() <= settings.saved().items():
            settings.save(**choices)
            self._user.say(f"Saved {', '.join(choices)} in {settings.config_file()}")

    def _register(self) -> None:
        earlier = registration.under_our_name()
        wanted = registration.ours(earlier)
        if registration.has_plugin() or (earlier and earlier.command == wanted.command):
            self._user.say("Claude Code: already registered")
        elif not registration.claude():
            self._user.say(f"`claude` is not on PATH. To register with Claude Code, run:\n  {wanted.shell_line}")
            self._user.say(f"For other MCP clients:\n  {wanted.json}")
        else:
            if earlier:
                self._user.say(f"Claude Code's {registration.NAME} now runs: {shlex.join(earlier.command)}")
                self._user.consent("Replace it?")
                registration.remove()
            registration.add(wanted)
            self._user.say(f"Claude Code: registered as {registration.NAME}")
        self._user.say(
            f"To spare a prompt on every call, add to ~/.claude/settings.json:\n{registration.permission_rules()}"
        )

    def _offer_root(self) -> None:
        temporary, roots = Path(tempfile.gettempdir()), self._settings.roots
        if temporary in roots:
            return
        if self._user.offer(f"Logs often land in {temporary}. May Claude use files there through the gateway?"):
            settings.save(roots=[str(root) for root in (*roots, temporary)])
        else:
            self._user.say(
                f'To let Claude read logs in {temporary}, add roots = ["{temporary}"] to {settings.config_file()}'
            )

    def _try_out(self, model: Model) -> None:
        question = ask.Question("What is the capital of France?", max_tokens=64, model=model.name, think=False)

        async def run(progress: Progress) -> ask.Answer:
            window = Window()
            was_running = (await client.status(window.settings.daemon)).daemon_pid
            try:
                return await ask.ask(window, question, Listener(progress.say))
            finally:
                if not was_running:  # Leave the GPU as we found it.
                    await client.stop(window.settings.daemon, gently=True)

        with self._user.working() as progress:
            answer = asyncio.run(run(progress))
        self._user.say(f"Test: {question.prompt}\n{answer.reply.answer}\n{answer.footer}")
