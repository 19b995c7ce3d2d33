"""Questions and answers, beside the peers."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack

from . import peers, prompts, rig
from .bench import Bench, Result, fastest

SHORT_TOKENS = 64


def _ollamas(bench: Bench, prompt: Callable[[int], str], tokens: int, model=lambda n: "main") -> dict:
    return {name: lambda n, peer=peer: peer.ask(prompt(n), tokens, model(n)) for name, peer in bench.ollamas.items()}


async def short(bench: Bench) -> None:
    llama_cli = peers.install_llama_cli(bench.store / "llama-cli")
    times = await rig.interleaved(
        33,
        ours=lambda n: bench.ask(prompts.short(n), SHORT_TOKENS),
        old=lambda n: peers.one_process(llama_cli, bench.model, prompts.short(n), SHORT_TOKENS),
        **_ollamas(bench, prompts.short, SHORT_TOKENS),
    )
    bench.compare("Short question", times["ours"], "a process per call", times["old"], 4)
    bench.compare("Short question", times["ours"], "Ollama", fastest(times), 1.2)


async def overhead(bench: Bench) -> None:
    sidecar, question = await bench.sidecar(), prompts.short(0)
    times = await rig.interleaved(
        400, ours=lambda _: bench.ask(question, SHORT_TOKENS), bare=lambda _: sidecar.ask(question, SHORT_TOKENS)
    )
    for name, rank, most in (("median", 50, 5), ("p99", 99, 15)):
        ours, bare = (each.percentile(rank) * 1000 for each in times.values())
        shown = f"{ours:.1f} ms", "the same llama-server", f"{bare:.1f} ms", f"{ours - bare:+.1f} ms"
        bench.report(Result(f"Short question, {name}", *shown, f"+{most} ms", ours - bare <= most))


async def switch(bench: Bench) -> None:
    def model(number: int) -> str:
        return "other" if number % 2 else "main"

    times = await rig.interleaved(
        80,  # A load's time varies much, and only every other round counts.
        ours=lambda n: bench.ask(prompts.short(0), SHORT_TOKENS, model(n)),
        **_ollamas(bench, lambda _: prompts.short(0), SHORT_TOKENS, model),
    )
    to_main = {name: rig.Times(each.seconds[1::2]) for name, each in times.items()}
    bench.compare("First answer after a switch", to_main["ours"], "Ollama", fastest(to_main), 2)


async def _long(bench: Bench, prompt: Callable[[int], str], tokens: int, rounds: int) -> dict[str, rig.Times]:
    times = await rig.interleaved(
        rounds,
        ours=lambda n: bench.ask(prompt(n), tokens),
        bare=lambda n: bench.bare.ask(prompt(n), tokens),
        **_ollamas(bench, prompt, tokens),
    )
    # Rounding makes the engines' texts part ways now and then, so their lengths differ.
    return {name: each.per_thousand_characters() for name, each in times.items()}


async def copying(bench: Bench) -> None:
    for name, parity in (("Fix this JSON", 0), ("Correct this text", 1)):
        times = await _long(bench, lambda n, parity=parity: prompts.edit(100 + 2 * n + parity), 400, 5)
        bench.compare(f"{name}, per 1,000 characters", times["ours"], "Ollama", fastest(times), 2)


async def writing(bench: Bench) -> None:
    for name, prompt, tokens in (
        ("Long prose", prompts.prose, 300),
        ("Summary", lambda n: prompts.summary(100 + n), 150),
    ):
        times = await _long(bench, prompt, tokens, 8)
        bench.compare(f"{name}, per 1,000 characters", times["ours"], "Ollama", fastest(times), 1)
        bench.compare(f"{name}, per 1,000 characters", times["ours"], "bare llama-server", times["bare"], 0.98)


async def windows(bench: Bench) -> None:
    def eight(number: int) -> list[str]:
        return [prompts.prose(8 * number + n) for n in range(8)]

    async def one_window(number: int) -> None:
        for prompt in eight(number):
            await bench.ask(prompt, 48)

    async with AsyncExitStack() as stack:
        sessions = [await stack.enter_async_context(rig.window()) for _ in range(8)]
        times = await rig.interleaved(
            4,
            ours=lambda n: asyncio.gather(
                *(bench.ask(p, 48, window=w) for p, w in zip(eight(n), sessions, strict=True))
            ),
            one=one_window,
            **{
                name: lambda n, peer=peer: asyncio.gather(*(peer.ask(prompt, 48) for prompt in eight(n)))
                for name, peer in bench.ollamas.items()
            },
        )
    bench.compare("8 windows at once", times["ours"], "one window", times["one"], 1)
    bench.compare("8 windows at once", times["ours"], "Ollama", fastest(times), 1)


async def profile(bench: Bench) -> None:
    """Where the time goes, by the engine's own clock."""
    sidecar = await bench.sidecar()
    await sidecar.ask(prompts.short(0), SHORT_TOKENS)
    for name, prompt in (("a short question", prompts.short(1)), ("correcting a text", prompts.edit(201))):
        started = time.perf_counter()
        await sidecar.ask(prompt, 400)
        wall, spent = (time.perf_counter() - started) * 1000, sidecar.timings
        read = f"{spent['prompt_ms']:.0f} ms to read {spent['prompt_n']} tokens"
        guessed = spent.get("draft_n_accepted", 0)
        written = f"{spent['predicted_ms']:.0f} ms to write {spent['predicted_n']}, {guessed} of them speculated"
        bench.report(Result(f"Profile of {name}", f"{wall:.0f} ms", "the engine", f"{read}, {written}", ""))
