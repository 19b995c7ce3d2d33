"""Splits inline reasoning from the answer, for templates and servers that don't."""

MARKERS = {
    "<think>": "</think>",
    "<|channel>thought": "<channel|>",
    "[Start thinking]": "[End thinking]",
}


class Splitter:
    """Fed a stream in any pieces, gives the same split. Only a marker that opens the output counts,
    since an answer may quote one."""

    def __init__(self) -> None:
        self._held = ""
        self._closer: str | None = None
        self._answering = False
        self._answered = False

    def feed(self, text: str) -> tuple[str, str]:
        """The reasoning and the answer that this piece has settled."""
        self._held += text
        reasoning = ""
        if not self._answering and self._closer is None:
            self._open()
        if self._closer is not None:
            reasoning = self._reason(self._closer)
        return reasoning, self._answer() if self._answering else ""

    def finish(self) -> tuple[str, str]:
        """What was held back in case it began a marker. Reasoning that never ended is still reasoning."""
        if self._closer is not None:
            return self._held, ""
        return "", self._answer()

    def _open(self) -> None:
        start = self._held.lstrip()
        for opener, closer in MARKERS.items():
            if start.startswith(opener):
                self._held, self._closer = start.removeprefix(opener), closer
                return
        self._answering = not any(opener.startswith(start) for opener in MARKERS)

    def _reason(self, closer: str) -> str:
        reasoning, found, rest = self._held.partition(closer)
        if found:
            self._held, self._closer, self._answering = rest, None, True
            return reasoning
        undecided = next((n for n in range(len(closer) - 1, 0, -1) if reasoning.endswith(closer[:n])), 0)
        settled = len(reasoning) - undecided
        self._held = reasoning[settled:]
        return reasoning[:settled]

    def _answer(self) -> str:
        answer, self._held = self._held, ""
        if not self._answered:
            # Leading blank lines go. The first line keeps its indentation, which matters in code.
            if not answer.strip():
                self._held = answer
                return ""
            indent = len(answer) - len(answer.lstrip())
            answer = answer[answer.rfind("\n", 0, indent) + 1 :]
            self._answered = True
        return answer
