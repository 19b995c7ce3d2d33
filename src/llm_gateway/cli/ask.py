"""`llm-gateway ask`."""

import asyncio

import click

from ..inference.completion import Listener
from ..inference.defuse import restore
from ..inference.dispatch import MAX_PROMPT_BYTES, too_many_bytes
from ..tasks import ask as task
from ..tasks.window import Window
from .common import is_input_piped, json_option, model_option, standard_input
from .counting import counted
from .display import Display, showing_progress
from .examples import WithExamples
from .printing import show, show_json


@click.command(
    cls=WithExamples,
    examples={
        "Ask a question": 'llm-gateway ask "What is the capital of France?"',
        "Ask about another command's output": 'git diff | llm-gateway ask "Write a commit message for this diff."',
        "Ask about a short file": 'llm-gateway ask "What is still to do?" --file notes.md',
    },
)
@click.argument("prompt", help="The question. Use - to read all of it from standard input.")
@click.option("--file", "paths", metavar="PATH", multiple=True, help="Add this file after PROMPT. May be repeated.")
@model_option
@click.option("--system", metavar="TEXT", help="Replace the default system prompt.")
@click.option("--max-tokens", default=2000, show_default=True, help="Limit reasoning plus answer.")
@click.option("--no-think", is_flag=True, help="Answer without reasoning first.")
@click.option("--show-reasoning", is_flag=True, help="Print the reasoning on standard error.")
@json_option
@counted("ask")
def ask(
    prompt: str,
    paths: tuple[str, ...],
    model: str | None,
    system: str | None,
    max_tokens: int,
    no_think: bool,
    show_reasoning: bool,
    as_json: bool,
) -> None:
    """Ask the local model, and print its answer as it arrives.

    Text that is piped in is added after PROMPT. The model is loaded if need be. A last line, on standard error, gives
    the tokens used and the speed.
    """
    piped = _read_input() if prompt == "-" or is_input_piped() else ""
    prompt, attached = (piped, "") if prompt == "-" else (prompt, piped)
    question = task.Question(prompt, system, max_tokens, show_reasoning, model, not no_think, attached)
    window = Window()
    with showing_progress() as display:
        if paths:
            from ..files.guard import Guard  # Slow to import, and most questions have no files.
            from ..tasks.attach import attach

            question = attach(question, paths, window.model(model), Guard.for_terminal(), display.progress)
        printer = _Printer(display, show_reasoning)
        say = display.progress.say
        listener = Listener(say) if as_json else Listener(say, printer.write, printer.restart)
        try:
            answer = asyncio.run(task.ask(window, question, listener))
        finally:
            printer.end()
    if as_json:
        reply = answer.reply
        written = {"answer": reply.answer, "reasoning": reply.reasoning if show_reasoning else None}
        show_json({"request_id": answer.request_id, "model": answer.model} | vars(reply), unmasked=written)
    else:
        show(answer.footer, err=True)


def _read_input() -> str:
    data = stdin.read(MAX_PROMPT_BYTES + 1) if (stdin := standard_input()) else b""
    if len(data) > MAX_PROMPT_BYTES:
        raise too_many_bytes()
    return data.decode("utf-8-sig", errors="replace")


class _Printer:
    """Streams the answer. After a retry, it prints only what the first try had not reached."""

    def __init__(self, display: Display, show_reasoning: bool) -> None:
        self._display = display
        self._show_reasoning = show_reasoning
        self._reasoning = False
        self._answer = ""
        self._printed = ""

    def write(self, reasoning: str, answer: str) -> None:
        if reasoning and self._show_reasoning:
            self._display.hide()
            click.secho(reasoning, nl=False, dim=True, err=True)
            self._reasoning = True
        if answer:
            self._answer += answer
            # A zero-width space near the end may yet turn out to be one that we put into the prompt.
            if "\u200b" not in self._answer[-48:]:
                self._print(restore(self._answer), whole=False)

    def restart(self) -> None:
        self._answer = ""

    def end(self) -> None:
        if self._answer:
            self._print(restore(self._answer), whole=True)
        if self._printed and not self._printed.endswith("\n"):
            click.echo()

    def _print(self, text: str, *, whole: bool) -> None:
        self._display.hide()
        if self._reasoning:
            click.echo("\n", err=True)
            self._reasoning = False
        if not text.startswith(self._printed):
            if self._printed.startswith(text) and not whole:
                return
            click.echo("\n[The engine restarted. The answer begins again.]")
            self._printed = ""
        click.echo(text[len(self._printed) :], nl=False)
        self._printed = text
