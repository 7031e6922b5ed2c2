"""The site's files, each by its path."""

import base64
import json
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from git_lifeline.export.contents import Contents, EntryPage
from git_lifeline.export.folder import Exported, write
from git_lifeline.export.markup import Renderer, Target, plain, without_mail
from git_lifeline.gaps import Gaps
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import adr
from git_lifeline.model import body as bodies
from git_lifeline.model.checkpoint import Progress
from git_lifeline.model.digest import sha256
from git_lifeline.model.prose.markdown import split_front_matter
from git_lifeline.model.text import clip, one_line, visible
from git_lifeline.report import Reporter
from git_lifeline.store.names import LEDGER

_PAGE = 100
"""Entries in one page of a list."""
_SEARCHED = 20_000
"""Characters of each body."""


class ListPage(NamedTuple):
    """One page of a long list."""

    items: Sequence[EntryPage]
    number: int
    urls: Sequence[str]


def export_site(ledger: Ledger, out: Path) -> Exported:
    if not ledger.binding.public:
        hint = f"take care not to commit or publish {out}"
        ledger.reporter.notice(f"line '{ledger.name}' is private", hint=hint)
    return write(out, Site(Contents(ledger), ledger.name, ledger.gaps).files(ledger.reporter))


class Site:
    def __init__(self, contents: Contents, line: str, gaps: Gaps) -> None:
        self._contents, self._renderer, self._gaps = contents, Renderer(), gaps
        self._templates = Environment(
            loader=PackageLoader("git_lifeline.export"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.filters |= {"plain": plain, "line": one_line, "clip": clip, "number": "{:,}".format}
        unnamed = "Project decisions" if line == LEDGER else line
        self._templates.globals = {
            "site": contents,
            "name": contents.identity.title if contents.identity else unnamed,
            "progress": _progress,
            "by_month": _by_month,
            "folder_of": lambda path: contents.folders.get(contents.project.folder_of(path)),
            "header": cache(self._header),
        }

    def _header(self, root: str, section: str) -> Markup:
        return Markup(self._templates.get_template("header.html").render(root=root, section=section))

    def files(self, reporter: Reporter) -> Iterator[tuple[str, str | bytes]]:
        contents = self._contents
        for item in reporter.track(contents.items, "Writing pages", len(contents.items)):
            yield self._page(item.url, "entry", item=item, text=Markup(self._text(item)))
        yield from ((name, contents.project.read(blob)) for name, blob in contents.project.images.items())
        for id_, heirs in contents.redacted.items():
            yield self._page(f"entries/{id_}.html", "redacted", heirs=heirs)
        for folder in contents.folders.values():
            yield from self._list(folder.url, "folder", folder.inside, folder=folder)
        for thread in contents.threads:
            yield from self._list(thread.url, "thread", thread.items, thread=thread)
        yield from self._list("timeline.html", "timeline", contents.timeline)
        yield from self._list("rules.html", "rules", contents.rules)
        yield from self._list("open.html", "open", contents.questions)
        yield from (self._page(f"{name}.html", name) for name in ("folders", "search"))
        yield from ((name, _static(name)) for name in ("site.css", "site.js"))
        script = _static("404.js")
        digest = base64.b64encode(bytes.fromhex(sha256(script.encode()))).decode()
        yield self._page("404.html", "404", script=Markup(script), digest=digest)
        listed = reporter.track(contents.listed, "Writing the search index", len(contents.listed))
        found = chain(map(_for_search, listed), _found_by_id_alone(contents))
        rows = ",\n".join(json.dumps(row, ensure_ascii=False) for row in found)
        folders = [[one.title, one.url, len(one.inside)] for one in contents.folders.values()]
        yield "search-index.js", f"showResults([\n{rows}\n], {json.dumps(folders)});\n"
        pinned_first = sorted(contents.decisions, key=lambda item: not item.pinned)
        yield from self._list("index.html", "decisions", pinned_first)

    def _page(self, url: str, template: str, **values: Any) -> tuple[str, str]:
        root = "../" * url.count("/")
        return url, self._templates.get_template(f"{template}.html").render(root=root, **values)

    def _list(
        self, url: str, template: str, items: Sequence[EntryPage], **values: Any
    ) -> Iterator[tuple[str, str]]:
        starts = range(0, len(items) or 1, _PAGE)
        urls = [url, *(f"{url.removesuffix('.html')}-{number}.html" for number in range(2, len(starts) + 1))]
        for number, start in enumerate(starts, 1):
            page = ListPage(items[start : start + _PAGE], number, urls)
            yield self._page(urls[number - 1], template, page=page, **values)

    def _text(self, item: EntryPage) -> str:
        def resolve(path: str, is_image: bool) -> Target:
            full = posixpath.normpath(posixpath.join(posixpath.dirname(item.record or ""), path)).lstrip("/")
            record, image = (
                self._contents.records.get(full),
                self._contents.project.image(full) if is_image else None,
            )
            return Target(full, posixpath.basename(record.url) if record else None, image and f"../{image}")

        with self._gaps.optional("formatting on the site", item.row.id):
            return self._renderer.render(_prose(item), item.row.summary, resolve)
        return Markup("<pre>{}</pre>").format(without_mail(visible(_prose(item))))


def _static(name: str) -> str:
    return (Path(__file__).with_name("static") / name).read_text("utf-8")


def _prose(item: EntryPage) -> str:
    """Its words, less the structure that the page shows in its own way."""
    if not item.record:
        return bodies.prose(item.entry.body)
    text = split_front_matter(adr.text_of(item.entry))[1]
    return re.sub(r"(?m)^<!--(?:(?!<!--|-->)[\s\S])*-->[ \t]*$", "", text)


def _progress(item: EntryPage) -> dict[str, Sequence[str]]:
    parts = Progress.read(item.entry.body).sections() if item.kind == "checkpoint" else {}
    return {name: values for name, values in parts.items() if values}


def _by_month(items: Sequence[EntryPage]) -> list[tuple[str, list[EntryPage]]]:
    return [
        (month, list(group))
        for month, group in groupby(items, lambda item: f"{item.settled or item.entry.ts:%B %Y}")
    ]


def _for_search(item: EntryPage) -> list[str | int]:
    patterns = (re.sub(r"\\\w", " ", one["pattern"]) for one in item.details.forbid or ())
    names = [*item.paths, *patterns, *(["ADR", item.record] if item.record else [])]
    text = " ".join([_prose(item)[:_SEARCHED], *names, *chain(*_progress(item).values())])
    found = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", without_mail(text)).lower())
    row, words = item.row, " ".join(dict.fromkeys(found))
    return [row.id, item.kind, item.status, int(row.standing), item.date, item.title, item.gist, words]


def _found_by_id_alone(contents: Contents) -> Iterator[list[str | int]]:
    """Rows with no words. Old briefs and commit messages go on citing these."""
    for item in contents.items:
        if item.is_outdated:
            yield [item.row.id, item.kind, item.status, 0, item.date, item.title, ""]
    for id_ in contents.redacted:
        yield [id_, "entry", "Redacted", 0, "", "This entry was redacted", ""]
