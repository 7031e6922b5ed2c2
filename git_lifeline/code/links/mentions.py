"""The tracked paths that a decision is about, as opposed to those that it names in passing."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import islice
from urllib.parse import unquote

from git_lifeline.git.remote import normalise
from git_lifeline.git.renames import folders_of
from git_lifeline.model.prose.sentences import terms

_READ = 40_000
_FEW = 20
_WORD = re.compile(
    r"(?<![\w.@+%/-])(?:(?P<url>\w+://[^\s<>\"'`)\]]+)|[\w@+%-]*+[./][\w.@+%/-]*+|[A-Z][a-z]+file\b)"
)
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\(<?([^\s()<>]{1,500})>?\)")
_HOSTED = re.compile(r"(.+?)(?:/-)?/(?:blob|tree|src/branch|src/commit)/[^/]+/([^#?]+)")
# Words with which a sentence gives an example, a comparison, an exception, the past or another record's work.
_IN_PASSING = re.compile(
    r"(?i)\b(?:e\.?g\b|for (?:example|instance)|examples?|such as|like|unlike|similar(?:ly)?|same (?:as|way)"
    r"|analogous|according|except\w*|exempt\w*|exclud\w+|other than|apart from|outside"
    r"|unaffected|unchanged|untouched|(?:not|n.t) (?:affect|appl|chang|touch|mov)\w*|already"
    r"|as (?:in|with|is done)|(?:keeps?|retains?) (?:its|their)|stays?|left (?:out|alone|as)|was|were|used to"
    r"|adr[ -]?\d+)\b"
)
_ASIDE = re.compile(
    r"(?i)exception|exempt|exclu|example|test plan|unit tests|unaffected|unchanged"
    r"|not (?:in scope|covered|affected)"
)
_DATA = re.compile(r"\.(?:ya?ml|json|xml|toml|ini|properties|conf|cfg|txt|csv|html|env)\Z")
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|testdata|fixtures|mocks?)(?:[/._-]|\Z)|[a-z]Tests?\.")
_ANYWHERE = terms("api app base code common config core file lib main new service src support type util")


class Tracked:
    def __init__(self, files: Collection[str], remotes: Collection[str]) -> None:
        """`remotes` are the project's own addresses. A link to another project names no file here."""
        self._files, self._remotes = files, remotes
        self._sizes = Counter(folder for file in files for folder in (file, *folders_of(file)[:-1]))
        self.is_common = cache(self._is_common)
        self._by_name = defaultdict(list)
        for file in files:
            self._by_name[posixpath.basename(file)].append(file)

    def size(self, path: str) -> int:
        """How many files it is."""
        return self._sizes[path]

    def _is_common(self, word: str) -> bool:
        """Whether a tenth of the paths have this word, so that it marks out none of them."""
        likely = [path for path in self._files if word in path.lower()]
        most = max(_FEW, len(self._files) // 10)
        return len(likely) > most and any(
            islice((path for path in likely if word in _words(path)), most, None)
        )

    def named_in(self, text: str, folder: str) -> Iterator[str]:
        """`folder` is where the text's own relative links start."""
        return filter(None, (self.meant_by(word, folder) for word in _WORD.finditer(text)))

    def meant_by(self, word: re.Match[str], folder: str) -> str | None:
        written = unquote(word[0]).rstrip(".")
        path = written.removeprefix("./").strip("/")
        if word["url"]:
            hosted = _HOSTED.match(written)
            path = hosted[2].rstrip("/") if hosted and normalise(hosted[1]) in self._remotes else ""
        elif written.startswith("../"):
            path = posixpath.normpath(posixpath.join(folder, written))
        elif re.fullmatch(r"/[^/.]+/?", written) or not re.search(r"[./]|file$", written):
            return None  # `/api` is a route, and any word can be a folder's name.
        elif path not in self._sizes and not written.startswith("/"):
            files = [
                one for one in self._by_name.get(posixpath.basename(path), ()) if one.endswith(f"/{path}")
            ]
            return files[0] if len(files) == 1 else None
        return path if path in self._sizes else None


def governed_in(
    title: str, text: str, folder: str, tracked: Tracked, wanted: Callable[[str], bool]
) -> dict[str, str]:
    """Each `wanted` path that a decision is about, with the sentence that shows it.

    Being named is not enough. It must be named as the decision is stated, or be named after its subject.
    """
    text = f"{title}\n\n{text[:_READ]}"
    if not any(map(wanted, tracked.named_in(text, folder))):
        return {}
    subject = _words(title) - _ANYWHERE
    found: dict[str, str] = {}
    for sentence, is_stating in _sentences(_with_links_as_paths(text, folder, tracked)):
        for word in _WORD.finditer(sentence):
            if not (path := tracked.meant_by(word, folder)) or not wanted(path):
                continue
            # A bare `config.yml` is as likely to be the users' file as the project's, and so is `conf/*.yml`.
            is_unsure = "/" not in word[0] and bool(_DATA.search(path))
            is_unsure |= word[0].endswith("/") and sentence.startswith(("*", "<", "{"), word.end())
            shared = subject & _words(posixpath.splitext(posixpath.basename(path))[0])
            is_top_folder = "/" not in path and tracked.size(path) > 1
            is_subject = not is_top_folder and not all(map(tracked.is_common, shared))
            is_test = bool(_TEST.search(path)) and "test" not in _words(title)
            if (is_subject or is_stating) and not (is_unsure or is_test):
                found.setdefault(path, sentence)
    # Where it names a part of a folder too, the folder only says where that is.
    around = {above for path in found for above in folders_of(path)}
    return {path: sentence for path, sentence in found.items() if path not in around}


def _words(name: str) -> set[str]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


def _with_links_as_paths(text: str, folder: str, tracked: Tracked) -> str:
    """Reading it as Markdown would drop the addresses."""

    def unlinked(link: re.Match[str]) -> str:
        path = next(tracked.named_in(link[2], folder), None)
        return f"{link[1]} (`{path}`)" if path else link[1]

    def as_path(word: re.Match[str]) -> str:
        path = word["url"] and tracked.meant_by(word, folder)
        return f"`{path}`{'.' * word[0].endswith('.')}" if path else word[0]

    return _WORD.sub(as_path, _LINK.sub(unlinked, text))


def _sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Those that may tie a decision to code, and for each whether it is in the decision's first words."""
    from git_lifeline.model.prose import cues, statements
    from git_lifeline.model.prose.statements import Part

    said = statements.read(text)
    is_record = any(one.headings for one in said)
    first = next((one.paragraph for one in said if one.part is Part.DECISION), None)
    for one in said:
        words = f"{one.lead_in} {one.text}"
        is_aside = _IN_PASSING.search(words) or any(map(_ASIDE.search, one.headings[1:] or one.headings))
        is_undecided = (
            one.part in (Part.OPTIONS, Part.CONTEXT)
            or cues.DEFERS.search(words)
            or cues.REJECTS.search(words)
        )
        if one.is_prose and not (is_aside or is_undecided):
            is_first = not (is_record and one.position) or one.paragraph == first
            yield one.text, is_first and not re.search(r"(?i)\b(?:see|cf|refer\w*)\b", words)
