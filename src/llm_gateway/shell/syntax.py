"""Finds the simple commands in shell text, and where the output of each one goes. Nothing is run or expanded."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_SIMPLE = ("command", "declaration_command", "unset_command", "test_command", "variable_assignment")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_SEQUENCES = ("program", "subshell", "compound_statement")
_VISIBLE_FILES = ("/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2")


class Call(NamedTuple):
    words: tuple[str, ...]
    """Unquoted, with any assignments first."""
    is_piped: bool = False
    """Its output goes to the next call."""
    is_diverted: bool = False
    """Its output goes to a file."""
    sets_status: bool = True
    """If it fails, so does the whole text."""


def calls(text: str) -> list[Call]:
    """In the order written, less those that only supply another's arguments. Raises ValueError if not Bash."""
    root = Parser(Language(tree_sitter_bash.language())).parse(text.encode(errors="replace")).root_node
    if root.has_error:
        raise ValueError("not Bash")
    try:
        return list(_walk(root, Call(())))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _walk(node: Node, place: Call, redirects: Sequence[Node] = ()) -> Iterator[Call]:
    """`place` describes a call that stood where the node stands."""
    parts = [child for child in node.named_children if child.type != "comment"]
    if node.type == "redirected_statement":
        own = [part for part in parts if part.type.endswith("_redirect")]
        if parts[0] not in own:  # `> file` alone runs nothing.
            yield from _walk(parts[0], place, [*own, *redirects])
    elif node.type in ("list", "pipeline"):
        # The grammar hangs a redirection or a pipe on a whole list, where the shell gives it to the last command.
        is_pipe, is_and = node.type == "pipeline", any(child.type == "&&" for child in node.children)
        early = place._replace(is_piped=is_pipe, sets_status=place.sets_status and is_and)
        for part in parts[:-1]:
            yield from _walk(part, early)
        yield from _walk(parts[-1], place, redirects)
    elif redirects:
        yield from _redirected(node, place, redirects)
    elif node.type in _SIMPLE:
        yield from _simple(node, parts, place)
    elif node.type not in _SUBSTITUTIONS:
        is_waited_for = node.type in _SEQUENCES and all(child.type != "&" for child in node.children[-2:])
        for part in parts:
            is_last = part == parts[-1]
            sets_status = place.sets_status and is_waited_for and is_last
            yield from _walk(part, Call((), place.is_piped and is_last, place.is_diverted, sets_status))


def _redirected(node: Node, place: Call, redirects: Sequence[Node]) -> Iterator[Call]:
    # The rest of the line after `<<EOF` is parsed as a part of that redirection.
    rest = [part for each in redirects if each.type == "heredoc_redirect" for part in each.named_children]
    following = [part for part in rest if not part.type.startswith(("heredoc_", "file_"))]
    is_piped = any(part.children[0].type in ("|", "|&") for part in following if part.type == "pipeline")
    own = Call(
        (),
        is_piped=place.is_piped or is_piped,
        is_diverted=place.is_diverted or any(map(_diverts, [*redirects, *rest])),
        sets_status=place.sets_status and not following,
    )
    yield from _walk(node, own)
    for part in following:
        yield from _walk(part, place)
    yield from _substituted(redirects, ">(")


def _diverts(redirect: Node) -> bool:
    if redirect.type != "file_redirect":
        return False
    tokens = [_unquoted(child) for child in redirect.children]
    operator, *targets = tokens[1:] if tokens[0] == "1" else tokens
    return operator in (">", ">>", ">|", "&>", "&>>") and not targets[0].startswith((*_VISIBLE_FILES, ">("))


def _simple(node: Node, parts: list[Node], place: Call) -> Iterator[Call]:
    tokens = [node] if node.type == "variable_assignment" else node.children
    words = tuple(_unquoted(token) for token in tokens if not token.type.endswith("_redirect"))
    if words[0] in ("echo", "printf") and not (place.is_piped or place.is_diverted):
        yield from _substituted(parts, "$(", "`")
    yield place._replace(words=words, is_diverted=place.is_diverted or any(map(_diverts, parts)))


def _substituted(nodes: Sequence[Node], *openers: str) -> Iterator[Call]:
    for node in nodes:
        if node.type not in _SUBSTITUTIONS:
            yield from _substituted(node.named_children, *openers)
        elif node.children[0].type in openers:
            for part in node.named_children:
                yield from _walk(part, Call((), sets_status=False))


def _unquoted(node: Node) -> str:
    text = (node.text or b"").decode(errors="replace")
    try:
        return " ".join(shlex.split(text))
    except ValueError:  # Such as $'it\'s', which only Bash can read.
        return text
