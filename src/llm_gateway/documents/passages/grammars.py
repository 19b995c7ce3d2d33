"""The definitions in source code, by its language's grammar."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode, SgRoot

from .passage import Declared
from .tiling import LINES


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The grammars name their nodes much alike, and where two share a name they mean the same, so one table serves all.
_NODES = {
    "function": "function_definition function_declaration generator_function_declaration function_item method"
    " function_signature_item method_definition method_declaration singleton_method constructor_declaration"
    " destructor_declaration init_declaration deinit_declaration secondary_constructor macro_definition"
    " preproc_function_def protocol_function_declaration abstract_method_signature",
    "class": "class class_definition class_declaration abstract_class_declaration class_specifier object_declaration"
    " object_definition record_declaration struct_declaration struct_specifier struct_item union_specifier union_item",
    "interface": "interface_declaration trait_item trait_declaration trait_definition protocol_declaration"
    " annotation_type_declaration",
    "enum": "enum_declaration enum_item enum_specifier",
    "type": "type_alias type_alias_declaration type_alias_statement typealias_declaration type_item type_spec"
    " type_definition alias_declaration",
    "module": "module mod_item internal_module",
    "implementation": "impl_item",
    "constant": "const_item static_item const_spec const_element preproc_def",
    "variable": "assignment assignment_expression variable_assignment variable_declarator var_spec init_declarator"
    " property_declaration public_field_definition field_definition pair val_definition",
}
_KINDS = {node: kind for kind, nodes in _NODES.items() for node in _words(nodes)}
_WRAPPERS = _words(
    "decorated_definition export_statement template_declaration expression_statement lexical_declaration"
    " declaration variable_declaration field_declaration type_declaration const_declaration var_declaration"
    " declaration_command ambient_declaration"
)
"""Nodes that add words to one definition, and belong to it."""
_SCOPES = _words(
    "block body_statement class_body declaration_list field_declaration_list enum_body enum_body_declarations"
    " enum_class_body interface_body protocol_body template_body statement_block compound_statement companion_object"
    " singleton_class namespace_definition namespace_declaration file_scoped_namespace_declaration var_spec_list"
    " linkage_specification preproc_if preproc_ifdef preproc_else preproc_elif if_statement else_clause elif_clause"
    " try_statement except_clause ERROR"
)
_RUBY_SCOPES = _words("call argument_list do_block if unless then else begin")
"""Ruby defines methods in ordinary code too: `private def`, or `included do`."""
_PREFIXES = {"decorator", "attribute_item"}
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_NAMES = {"name", "type_identifier", "simple_identifier", "variable_declaration"}
_NAME = re.compile(r"[\w$#~][\w$.:~?!=-]{0,200}|operator.{1,20}")
_SCRIPTS = {"javascript", "typescript", "tsx"}
_DEEPEST = 40


def parse(text: str, language: str) -> tuple[list[Declared], bool]:
    """The definitions, and whether a syntax error may have hidden others."""
    # The ellipsis that stands for a secret would be a syntax error outside a string. Offsets stay as they are.
    source = text.replace("…", "_").encode(errors="replace").decode()
    root = SgRoot(source, language).root()
    found: list[Declared] = []
    pending: list[tuple[SgNode, SgNode | None, str, int]] = [(root, None, "file", 0)]
    while pending:
        parent, wrapper, scope, depth = pending.pop()
        for node, node_kind, prefix in _children(parent):
            kind = _KINDS.get(node_kind)
            declared = _declared(node, kind, prefix or wrapper or node, wrapper or node, scope) if kind else None
            if declared:
                found.append(declared)
            if depth == _DEEPEST:
                continue
            if declared and declared.kind not in ("function", "variable", "constant"):
                pending.append((node, None, "class", depth + 1))
            elif node_kind in _WRAPPERS:
                pending.append((node, wrapper or node, scope, depth + 1))
            elif node_kind in _SCOPES:
                pending.append((node, None, scope, depth + 1))
            elif language == "ruby" and node_kind in _RUBY_SCOPES:
                pending.append((node, None, "function", depth + 1))
            elif (kind == "function" or language in _SCRIPTS) and _length(node) > LINES.whole:
                # A long function may be a module in all but name, as may a script's call or object.
                pending.append((node, None, "function", depth + 1))
    return found, root.find(kind="ERROR") is not None


def _children(parent: SgNode) -> Iterator[tuple[SgNode, str, SgNode | None]]:
    """Each with its kind, and the first of the decorators that stand before it."""
    prefix = None
    for node in parent.named_children():
        if (kind := node.kind()) in _PREFIXES:
            prefix = prefix or node
        elif "comment" not in kind:
            yield node, kind, prefix
            prefix = None


def _declared(node: SgNode, kind: str, first: SgNode, outer: SgNode, scope: str) -> Declared | None:
    node_kind = node.kind()
    if node_kind.endswith("_specifier") and not node.field("body"):
        return None  # `struct point p;` uses the type.
    if kind == "variable":
        value = node.field("value") or node.field("right")
        if value and value.kind() in _FUNCTION_VALUES:
            kind = "function"
        elif node_kind == "pair":
            return None
    if scope == "function" and kind not in ("function", "class"):
        return None
    name_node = _name(node)
    if name_node:
        name, named_at = name_node.text(), name_node.range().start.index
    elif node_kind == "secondary_constructor":
        name, named_at = "constructor", node.range().start.index
    else:
        return None
    if kind == "variable":
        name = name.partition(":")[0].strip()
        if name.isupper() and name.isidentifier():
            kind = "constant"
        elif not name.isidentifier() or not _is_notable(name, outer, scope):
            return None
    name = re.sub(r"<.*>(?=::|$)", "", name[:200], flags=re.DOTALL).strip("'\"")
    if not _NAME.fullmatch(name):
        return None
    *owners, name = [part for part in re.split(r"::|\.", name) if part not in ("", "prototype", "this")] or [name]
    if receiver := node.field("receiver"):
        owners = re.findall(r"(\w+)(?:\[.*\])?\s*\)$", receiver.text()[-200:])
    # Of `const a = 1, b = 2` and Go's `const (...)`, each name has only its own part.
    if outer is not node and (parent := node.parent()) and _has_several(parent):
        first = outer = node
    return Declared(first.range().start.index, outer.range().end.index, named_at, name, kind, tuple(owners))


def _has_several(parent: SgNode) -> bool:
    if parent.kind() not in ("const_declaration", "type_declaration", "lexical_declaration", "variable_declaration"):
        return False
    return any(mark and mark.kind() in ("(", ",") for mark in (parent.child(1), parent.child(2)))


def _is_notable(name: str, outer: SgNode, scope: str) -> bool:
    """Whether a variable is more than a step of a script, a field or an import."""
    source = outer.text()
    if "require(" in source:
        return False
    if scope == "file":
        return name[0].isupper() or "\n" in source or source.startswith(("export ", "const ", "let ", "val ", "var "))
    return source.count("\n") > 2 or " const " in f" {source.partition('=')[0]}"


def _name(node: SgNode) -> SgNode | None:
    if inner := node.field("declarator"):  # C wraps a name in its pointers, parameters and brackets.
        while not inner.kind().endswith(("identifier", "_name")):
            if not (deeper := inner.field("declarator") or next(iter(inner.named_children()), None)):
                break
            inner = deeper
        return inner
    if node.kind() == "impl_item":
        return node.field("type")
    named = node.field("name") or node.field("left") or node.field("key") or node.field("property")
    return named or next((child for child in node.named_children() if child.kind() in _NAMES), None)


def _length(node: SgNode) -> int:
    span = node.range()
    return span.end.index - span.start.index
