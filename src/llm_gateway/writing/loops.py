"""Tells that a model has begun to write the same thing over and over. Pure."""

_PROBE = 40
_LONGEST_PERIOD = 2000
_LEAST_CHARS = 400
_LEAST_REPEATS = 4


def ends_in_loop(text: str, end: int, least: int = _LEAST_CHARS) -> bool:
    """Whether the text up to `end` closes with one stretch, repeated back to back."""
    if end < least:
        return False
    probe, earlier = text[end - _PROBE : end], end - _PROBE
    # The probe may also stand several times within one period.
    while (earlier := text.rfind(probe, max(0, end - _PROBE - _LONGEST_PERIOD), earlier + _PROBE - 1)) >= 0:
        period = end - _PROBE - earlier
        start = end - max(least, _LEAST_REPEATS * period)
        if start >= 0 and text[start : end - period] == text[start + period : end]:
            return True
    return False


def is_repetitive(source: str) -> bool:
    """Whether a faithful answer could look like a loop. A translation may be longer, so half as much counts."""
    return any(ends_in_loop(source, end, _LEAST_CHARS // 2) for end in range(len(source), 0, -_PROBE))


class Watch:
    """Follows an answer as it arrives."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._text = ""
        self._checked = 0

    def loops_with(self, piece: str) -> bool:
        self._text += piece
        ends = range(self._checked + _PROBE, len(self._text) + 1, _PROBE)
        self._checked = ends[-1] if ends else self._checked
        return any(ends_in_loop(self._text, end) for end in ends)
