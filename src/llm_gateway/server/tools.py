"""The tools. Each calls a task and returns its text. A docstring is the description that Claude pays to read."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations

from .. import __version__
from ..claude import prefix
from ..errors import GatewayError
from ..inference.completion import Listener
from ..tasks import ask, review, stats, switch
from ..tasks.window import Window
from . import roots
from .instructions import instructions
from .metered import MeteredServer
from .reporting import reporting

if TYPE_CHECKING:
    from ..files.guard import Guard

_BATCH_SECONDS = 120


def build(window: Window) -> MeteredServer:
    try:
        policy = window.settings.policy
    except GatewayError:
        policy = "full"  # Every call will report the malformed setting.
    told = instructions(policy, is_condensing=prefix.is_ours(os.environ.get(prefix.VARIABLE)))
    server = MeteredServer(window, "llm-gateway", instructions=told, version=__version__, log_level="WARNING")
    server.unmasked = ("ask_local_llm",)

    def tool(*, read_only: bool) -> Callable[[Callable[..., Any]], None]:
        return lambda function: server.add_tool(
            function,
            description=" ".join((function.__doc__ or "").split()),
            annotations=ToolAnnotations(read_only_hint=True) if read_only else None,
            structured_output=False,  # Or Claude is shown a JSON wrapper in place of the text.
        )

    def guard_for(client_roots: roots.Roots) -> "Guard":
        from ..files.guard import Guard

        return Guard.for_mcp(window.settings, roots.folders(client_roots))

    @tool(read_only=True)
    async def ask_local_llm(
        context: Context[Any, Any],
        client_roots: roots.RootsIfPaths,
        prompt: str,
        paths: list[str] | str | None = None,
        system_prompt: str | None = None,
        max_tokens: int = ask.DEFAULT_MAX_TOKENS,
        include_reasoning: bool = False,
        model: str | None = None,
        think: bool = True,
    ) -> str:
        """Ask the local model a standalone question. Files in paths follow the prompt. Reasoning counts against
        max_tokens. model is for this call only."""
        question = ask.Question(prompt, system_prompt, max_tokens, include_reasoning, model, think)
        async with reporting(context) as progress:
            if paths:
                from ..tasks.attach import attach

                asked, named, guard = question, _listed(paths), guard_for(client_roots)
                question = await progress.in_thread(lambda: attach(asked, named, window.model(model), guard, progress))
            return (await ask.ask(window, question, Listener(progress.say))).text

    @tool(read_only=True)
    async def read_with_local_llm(
        context: Context[Any, Any],
        client_roots: roots.Roots,
        paths: list[str] | str,
        question: str | None = None,
        max_chars: int = 6000,
        thorough: bool = False,
        model: str | None = None,
    ) -> str:
        """Where grep fails: find the passages that answer a question, by words and meaning, in logs, source, PDF, DOCX,
        XLSX, HTML or notebooks. paths: files, folders or globs. Returns the best path:line evidence, not every match.
        Try max_chars 1500 first. No question: an overview. thorough has the model pick lines, slowly."""
        paths, guard = _listed(paths), guard_for(client_roots)
        async with reporting(context) as progress:
            if not question or question.isspace():
                from ..tasks import overview

                return (await overview.overview(window, paths, max_chars, guard, progress)).text
            from ..tasks import read

            query = read.Query(question, paths, max_chars, thorough, model)
            return (await read.read(window, query, guard, progress)).text

    @tool(read_only=False)
    async def batch_with_local_llm(
        context: Context[Any, Any],
        client_roots: roots.Roots,
        instruction: str,
        input_path: str,
        output_path: str,
        labels: list[str] | None = None,
        schema: dict[str, Any] | None = None,
        column: str | list[str] | None = None,
        examples: str | None = None,
        model: str | None = None,
        restart: bool = False,
        header_row: int | None = None,
        limit: int | None = None,
        every_row: bool | None = None,
    ) -> str:
        """Run one instruction on each row of a CSV, TSV, XLSX, JSON or text file, or each file of a folder or glob,
        into a new .csv, .tsv, .jsonl or .xlsx. Give labels to classify, a JSON schema to extract, or neither for free
        text. column picks the text. examples: a corrected output, or input and output columns. limit tries the first
        rows. A repeat does only new rows; restart redoes all. every_row: false allows a faster classifier.
        header_row: 0 if none. Check the rows that it lists."""
        from ..batch.order import Order
        from ..tasks import batch

        order = Order(
            instruction,
            input_path,
            output_path,
            labels=labels,
            schema=schema,
            column=column,
            examples=examples,
            model=model,
            restart=restart,
            header_row=header_row,
            limit=limit,
            every_row=every_row,
        )
        async with reporting(context) as progress:
            return (await batch.batch(window, order, guard_for(client_roots), progress, _BATCH_SECONDS)).text

    @tool(read_only=False)
    async def write_with_local_llm(
        context: Context[Any, Any],
        client_roots: roots.Roots,
        instruction: str,
        output_path: str,
        paths: list[str] | str | None = None,
        split: Literal["each", "merge"] | None = None,
        model: str | None = None,
    ) -> str:
        """Write a new text file from an instruction and any paths, which you need not read. Returns its first lines
        and damage to its form, not wrong meaning. For long input, split: each goes part by part (translate, correct);
        merge combines (summarise)."""
        from ..tasks import write
        from ..writing.commission import Commission

        commission = Commission(instruction, output_path, _listed(paths), split, model)
        async with reporting(context) as progress:
            return (await write.write(window, commission, guard_for(client_roots), progress)).text

    @tool(read_only=False)
    async def switch_local_llm_model(context: Context[Any, Any], model: str) -> str:
        """Set the model for later calls in this window, and load it: e2b, e4b, 12b, tiny or an installed one."""
        async with reporting(context) as progress:
            return await switch.switch(window, model, Listener(progress.say))

    @tool(read_only=True)
    async def local_llm_health() -> str:
        """Check the local engine and model, and get the fix for what is wrong."""
        from ..tasks import doctor

        return "\n".join(map(str, await doctor.examine(window, over_mcp=True)))

    @tool(read_only=True)
    async def local_llm_stats() -> str:
        """Local model use, error rate and net token saving."""
        return (await stats.stats(window)).text

    @tool(read_only=False)
    async def report_review(
        had_errors: bool,
        error_count: int | None = None,
        savings_pct: float | None = None,
        request_id: str | None = None,
    ) -> str:
        """Record your fact-check of a local answer, by default the latest unreviewed one.
        savings_pct (0-100) is the share usable without rewriting."""
        return await review.review(window, had_errors, error_count, savings_pct, request_id)

    return server


def _listed(paths: list[str] | str | None) -> list[str]:
    return [paths] if isinstance(paths, str) else paths or []
