"""Entries' words, made fit to publish. Their Markdown can format text and link to the web, and no more."""

import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from git_lifeline.model.text import one_line, visible

# Not scripts without spaces, whose words around an address would go with it.
_LETTER = r"A-Za-z0-9\xc0-\u052f"
# Neither git@host nor scheme://user@host, which name repositories and servers, nor logo@2x.png.
_MAIL = re.compile(
    rf"(?i)(?<![{_LETTER}_.+%'-])(?<!://)(?:<|&lt;)?(?:mailto:)?(?!git@)[{_LETTER}_.+%'-]{{1,64}}(?:\[bot\])?"
    rf"(?:@|%40)(?:[{_LETTER}-]{{1,63}}\.){{1,8}}(?!(?:png|jpe?g|svg|gif|webp)\b)(?!\d)[{_LETTER}]{{2,}}(?:>|&gt;)?"
)
_WEB = re.compile(r"(?i)https?://")


def without_mail(text: str) -> str:
    return _MAIL.sub("(address removed)", text) if "@" in text or "%40" in text else text


def plain(text: str) -> str:
    """One line. The templates escape it."""
    return without_mail(one_line(text))


def name_of(author: str) -> str:
    """The name in `Name <address>`. A bare address has none."""
    return plain(re.sub(r"<[^<>]*>|\S+@\S+", "", author))


class Renderer:
    def __init__(self) -> None:
        self._markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

    def render(self, text: str, title: str, page_of: Callable[[str], str | None]) -> str:
        """`page_of` gives the page of the decision record at a relative path, if there is one."""
        tokens = self._markdown.parse(visible(text))
        if tokens and tokens[0].type == "heading_open" and _words(tokens[1].content).endswith(_words(title)):
            tokens = tokens[3:]
        _nest_headings(tokens)
        for token in tokens:
            if token.children:
                token.children = _tamed(token.children, page_of)
            # The pages allow no inline style.
            if align := token.attrs.pop("style", None):
                token.attrs["class"] = str(align).removeprefix("text-align:")
            if token.type in ("fence", "code_block", "table_open"):
                token.info, token.attrs["tabindex"] = "", "0"  # They may scroll sideways.
        return without_mail(self._markdown.renderer.render(tokens, self._markdown.options, {}))


def _words(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


def _nest_headings(tokens: Sequence[Token]) -> None:
    """Under the page's own title, with ids that a record's table of contents can reach."""
    headings = [(at, token) for at, token in enumerate(tokens) if token.type.startswith("heading_")]
    levels, seen = sorted({token.tag for _, token in headings}), set()
    for at, token in headings:
        token.tag = f"h{min(6, levels.index(token.tag) + 2)}"
        if token.nesting == 1 and (slug := _words(without_mail(tokens[at + 1].content))) not in seen:
            seen.add(slug)
            token.attrs["id"] = f"text-{slug}"


def _tamed(spans: Sequence[Token], page_of: Callable[[str], str | None]) -> list[Token]:
    """An image becomes a link, since showing it would tell its host who is reading."""
    kept: list[Token] = []
    is_live = None  # Whether the link that we are in is kept. None outside one.
    for span in spans:
        if span.type == "link_open":
            is_live = bool(opening := _link(str(span.attrs["href"]), page_of))
            kept += opening
        elif span.type == "link_close":
            kept += [span] if is_live else []
            is_live = None
        elif span.type == "image":
            opening = _link(str(span.attrs["src"]), page_of) if is_live is None else []
            label = Token("text", "", 0, content=f"[image: {span.content}]" if span.content else "[image]")
            kept += [*opening, label, *([Token("link_close", "a", -1)] if opening else [])]
        else:
            kept.append(span)
    return kept


def _link(target: str, page_of: Callable[[str], str | None]) -> list[Token]:
    attrs: dict[str, str | int | float] = {}
    if _WEB.match(target) and without_mail(target) == target:
        attrs = {"href": target, "rel": "noreferrer nofollow"}
    elif target.startswith("#"):
        attrs = {"href": f"#text-{_words(without_mail(unquote(target)))}"}
    elif page := page_of(unquote(target.partition("#")[0])):
        attrs = {"href": page}
    return [Token("link_open", "a", 1, attrs=attrs)] if attrs else []
