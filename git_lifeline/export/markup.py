"""Entries' words, made fit to publish. Their Markdown can format text and link, and no more."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from git_lifeline.model.text import one_line, visible

# Not scripts without spaces, whose words around an address would go with it.
_LETTER = r"A-Za-z0-9\xc0-\u052f"
# Neither git@host nor scheme://user@host, which name repositories and servers, nor logo@2x.png.
_MAIL = re.compile(
    r"(?P<code>(?P<ticks>`++)(?s:.){1,5000}?(?P=ticks)|\b(?:ssh|scp|sftp|rsync) (?:-\S+ )*[\w.-]+@)|"
    rf"(?<![{_LETTER}_.+%'-])(?<!://)<?(?:mailto:)?(?!git@)[{_LETTER}_.+%'-]{{1,64}}(?:\[bot\])?(?:@|%40)"
    rf"(?:[{_LETTER}-]{{1,63}}\.){{1,8}}(?!(?:png|jpe?g|svg|gif|webp)\b)(?!\d)[{_LETTER}]{{2,}}>?",
    re.IGNORECASE,
)
_BARE_ADDRESS = re.compile(
    r"""(?i)\b((?:https?://|(?<![@./-])www\.)(?:[^\s<>()"]|\([^\s<>()"]*+\))+(?<![.,:;!?']))"""
)
_WEB = re.compile(r"(?i)https?://")


def without_mail(text: str) -> str:
    """Code stays as it is, since `user@host` there is seldom a person's."""
    if "@" not in text and "%40" not in text:
        return text
    return _MAIL.sub(lambda found: found["code"] or "(address removed)", text)


def plain(text: str) -> str:
    """One line. The templates escape it."""
    return without_mail(one_line(text))


def name_of(author: str) -> str:
    """The name in `Name <address>`. A bare address has none."""
    return plain(re.sub(r"<[^<>]*>|\S+@\S+", "", author))


class Target(NamedTuple):
    """What a relative address leads to."""

    path: str
    """In the project."""
    page: str | None
    """Of the decision record there."""
    image: str | None


Resolve = Callable[[str, bool], Target]
"""It is told whether an image is wanted."""


class Renderer:
    def __init__(self) -> None:
        options = {"html": False, "linkify": False}
        self._markdown = MarkdownIt("gfm-like2", options).use(footnote_plugin, inline=False)

    def render(self, text: str, title: str, resolve: Resolve) -> str:
        env: dict[str, object] = {}
        tokens = self._markdown.parse(visible(text), env)
        if tokens and tokens[0].type == "heading_open" and _slug(tokens[1].content).endswith(_slug(title)):
            tokens = tokens[3:]
        _nest_headings(tokens)
        for token in tokens:
            if token.children:
                token.children = _tamed(token.children, resolve)
            # The pages allow no inline style.
            if align := token.attrs.pop("style", None):
                token.attrs["class"] = str(align).removeprefix("text-align:")
            if token.type in ("fence", "code_block", "table_open"):
                token.info, token.attrs["tabindex"] = "", "0"  # They may scroll sideways.
        return str(self._markdown.renderer.render(tokens, self._markdown.options, env))


def _slug(text: str) -> str:
    """Hosts differ in what they make of punctuation, so a heading and a link to it both go without."""
    return re.sub(r"[\W_]+", "", without_mail(text).lower())


def _nest_headings(tokens: Sequence[Token]) -> None:
    """Under the page's own title, with ids that a record's table of contents can reach."""
    headings = [(at, token) for at, token in enumerate(tokens) if token.type.startswith("heading_")]
    levels, seen = sorted({token.tag for _, token in headings}), Counter[str]()
    for at, token in headings:
        token.tag = f"h{min(6, levels.index(token.tag) + 2)}"
        if token.nesting == 1:
            slug = _slug("".join(span.content for span in tokens[at + 1].children or ()))
            token.attrs["id"] = f"text-{slug}{seen[slug] or ''}"
            seen[slug] += 1


def _tamed(spans: Sequence[Token], resolve: Resolve) -> list[Token]:
    """An image from the web becomes a link, since showing it would tell its host who is reading."""
    kept: list[Token] = []
    closing: list[Token] | None = None  # What ends the link that we are in.
    for span in spans:
        if span.type == "link_open":
            opening, closing = _link(str(span.attrs["href"]), resolve)
            kept += opening
        elif span.type == "link_close":
            kept += closing or []
            closing = None
        elif span.type == "image":
            kept += _image(span, resolve, is_in_link=closing is not None)
        elif span.type != "text":
            kept.append(span)
        else:
            kept += _with_links(span.content, resolve) if closing is None else [_text(span.content)]
    return kept


def _with_links(text: str, resolve: Resolve) -> Iterator[Token]:
    for at, part in enumerate(_BARE_ADDRESS.split(text)):
        address = part if _WEB.match(part) else f"https://{part}"
        opening, closing = _link(address, resolve) if at % 2 else ([], [])
        yield from (*opening, _text(part), *closing)


def _text(content: str) -> Token:
    return Token("text", "", 0, content=without_mail(content))


def _is_relative(address: str) -> bool:
    return not re.match(r"(?i)[a-z][a-z\d+.-]*:|//|#|$", address)


def _image(span: Token, resolve: Resolve, *, is_in_link: bool) -> list[Token]:
    address = str(span.attrs["src"])
    if _is_relative(address) and (name := resolve(unquote(re.split("[?#]", address)[0]), True).image):
        return [
            Token("image", "img", 0, attrs={"src": name, "loading": "lazy"}, children=[_text(span.content)])
        ]
    opening, closing = ([], []) if is_in_link else _link(address, resolve)
    return [*opening, _text(f"[image: {span.content}]" if span.content else "[image]"), *closing]


def _link(address: str, resolve: Resolve) -> tuple[list[Token], list[Token]]:
    """What goes before its text, and after."""
    path, _, heading = address.partition("#")
    anchor = heading and f"#text-{_slug(unquote(heading))}"
    attrs: dict[str, str | int | float] = {}
    if _WEB.match(address) and without_mail(address) == address:
        attrs = {"href": address, "rel": "noreferrer nofollow"}
    elif anchor and not path:
        attrs = {"href": anchor}
    elif _is_relative(address):
        target = resolve(unquote(path), False)
        if not target.page:
            return [], [_text(" ("), Token("code_inline", "code", 0, content=plain(target.path)), _text(")")]
        attrs = {"href": target.page + anchor}
    return ([Token("link_open", "a", 1, attrs=attrs)], [Token("link_close", "a", -1)]) if attrs else ([], [])
