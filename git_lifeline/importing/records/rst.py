"""reStructuredText as Markdown.

An entry's id depends on the result, so it uses only the parsed structure: none of docutils's transforms,
messages or addresses, which differ between its versions.
"""

import re
from collections.abc import Iterable, Iterator

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from git_lifeline.errors import InvalidInput
from git_lifeline.importing.records import markup

_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "syntax_highlight": "none",
    "line_length_limit": 1 << 20,
}
_ROLE = re.compile(r"(?s):([\w:.+-]+):`[~!]?(.*?)(?:\s*<([^<>]*)>)?`")
_HIDDEN = (nodes.comment, nodes.target, nodes.substitution_definition, nodes.pending, nodes.meta, nodes.label)


def to_markdown(text: str) -> str:
    parser = Parser(rfc2822=bool(re.match(r"[\w-]+: .*\n+[\w-]+:\s", text)))  # A PEP's header lines.
    settings = frontend.get_default_settings(Parser)
    vars(settings).update(_SETTINGS)
    document = utils.new_document("record", settings)
    try:
        parser.parse(text, document)
        return _Writer(document).blocks(document.children, 0)
    except Exception as error:  # docutils raises all kinds on markup that it did not foresee.
        cause = f"docutils cannot read it ({type(error).__name__}); check it with rst2html"
        raise InvalidInput(cause) from error


class _Writer:
    def __init__(self, document: nodes.document) -> None:
        self._substitutions = document.substitution_defs
        self._targets = {
            name: target["refuri"]
            for target in document.findall(nodes.target)
            for name in target["names"]
            if "refuri" in target
        }

    def blocks(self, children: Iterable[nodes.Node], level: int) -> str:
        elements = (child for child in children if isinstance(child, nodes.Element))
        return "\n\n".join(block for node in elements for block in self._block(node, level) if block.strip())

    def _block(self, node: nodes.Element, level: int) -> Iterator[str]:
        match node:
            case _ if isinstance(node, _HIDDEN) or "contents" in node["classes"]:
                pass
            case nodes.section():
                yield f"{'#' * min(level + 1, 6)} {self._inline(node[0])}"
                yield self.blocks(node.children[1:], level + 1)
            case nodes.system_message():  # It quotes what was not understood, such as a Sphinx directive.
                yield from (markup.fenced(quote.astext()) for quote in node.findall(nodes.literal_block))
            case nodes.literal_block() | nodes.doctest_block() | nodes.math_block():
                yield markup.fenced(node.astext())
            case nodes.bullet_list() | nodes.enumerated_list():
                marker = "-" if isinstance(node, nodes.bullet_list) else "1."
                yield "\n".join(markup.item(marker, self.blocks([item], level)) for item in node.children)
            case nodes.field_list():
                yield markup.table([["", ""], *(self._cells(field) for field in node.findall(nodes.field))])
            case nodes.tgroup():
                yield markup.table([self._cells(row) for row in node.findall(nodes.row)])
            case nodes.term():
                yield f"{self._inline(node).removesuffix(':')}:"
            case nodes.Admonition():
                yield markup.quoted(self.blocks(node.children, level))
            case nodes.TextElement() | nodes.image():
                yield re.sub(r"(?m)^(?=[#>])", r"\\", self._inline(node))
            case _:
                yield self.blocks(node.children, level)

    def _cells(self, row: nodes.Element) -> list[str]:
        return [self.blocks([cell], 0) for cell in row.children]

    def _inline(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return markup.escaped(node.astext())
        if isinstance(node, nodes.Inline) and (role := _ROLE.fullmatch(node.rawsource)):
            return _role(*role.groups())
        words = "".join(map(self._inline, node.children))
        match node:
            case nodes.literal() | nodes.title_reference():
                return markup.code(node.astext())
            case nodes.strong():
                return f"**{words}**"
            case nodes.emphasis():
                return f"*{words}*"
            case nodes.image():
                return "!" + markup.link(markup.escaped(node.get("alt", "")), node["uri"])
            case nodes.reference():
                address = node.get("refuri") or self._targets.get(node.get("refname"), "")
                is_bare = not address or address.removeprefix("mailto:") == node.astext()
                return words if is_bare else markup.link(words, address)
            case nodes.footnote_reference() | nodes.citation_reference():
                return ""
            case nodes.substitution_reference():
                # Only a picture or plain text, since `date::` would give another id each day.
                value = self._substitutions.get(node["refname"])
                if value and (image := value.next_node(nodes.image)):
                    return self._inline(image)
                return markup.escaped(value.astext()) if value and "replace::" in value.rawsource else words
            case nodes.title():
                return " ".join(words.split())
        return words


def _role(name: str, words: str, target: str | None) -> str:
    if name == "doc":
        return markup.link(markup.escaped(words), f"{(target or words).removesuffix('.rst')}.rst")
    if name in ("pep", "rfc") and not target:
        return f"{name.upper()} {markup.escaped(words)}"
    return markup.escaped(words) if target or name in ("ref", "term", "abbr") else markup.code(words)
