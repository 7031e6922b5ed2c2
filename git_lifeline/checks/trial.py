"""`check --try`: how often patterns would have fired on recent commits."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from git_lifeline import files
from git_lifeline.checks.changes import texts
from git_lifeline.checks.findings import excerpt
from git_lifeline.checks.matching import FORBID, MAX_FILE, File, Matcher, Rule, text_of
from git_lifeline.checks.rules import Rules
from git_lifeline.errors import InvalidInput
from git_lifeline.git import diffs, history, worktree
from git_lifeline.git.process import GitError
from git_lifeline.ledger.amend import patterns_of
from git_lifeline.ledger.drafts import warn_of_dead_globs
from git_lifeline.ledger.open import Ledger
from git_lifeline.model import globs
from git_lifeline.model.details import details_of
from git_lifeline.model.digest import sha256
from git_lifeline.model.draft import Outcome
from git_lifeline.model.entry import Entry
from git_lifeline.model.patterns import NOISY, Example, Pattern, Trial, check, shown
from git_lifeline.model.text import one_line

COMMITS = 1000
_EXAMPLES = 3

_Past = tuple[int, int, Sequence[Example]]
"""How many commits were replayed, in how many a pattern fired, and its first examples."""


def try_pattern(ledger: Ledger, pattern: Pattern) -> Trial:
    check([pattern])
    warn_of_dead_globs(ledger, pattern["in"])
    return trials(ledger, [pattern])[0]


def with_trials(ledger: Ledger, outcome: Outcome) -> Outcome:
    """Tell the writer of some patterns how they would have done."""
    if patterns := patterns_of(ledger, outcome):
        with ledger.gaps.optional("trial of patterns"):
            warn_of_dead_globs(ledger, [glob for one in patterns for glob in one["in"]])
            outcome = replace(outcome, trials=trials(ledger, patterns))
    for trial in outcome.trials:
        ledger.reporter.advise(str(trial))
        if trial.fired > max(NOISY * trial.commits, 1):
            hint = f"`check --try` shows where, and `{ledger.command(f'amend {outcome.id[:8]}')}` narrows it"
            ledger.reporter.notice(f"{shown(trial.pattern)} fires on over {NOISY:.0%} of commits", hint=hint)
    return outcome


def trials_by_entry(ledger: Ledger, entries: Sequence[Entry], tip: str = "HEAD") -> dict[str, list[Trial]]:
    """For the patterns that can be used."""
    usable = [
        (entry.id, one) for entry in entries for one in details_of(entry.body).patterns if _compiles(one)
    ]
    found: dict[str, list[Trial]] = {}
    with ledger.gaps.optional("trial of patterns"):
        for (id_, _), trial in zip(usable, trials(ledger, [one for _, one in usable], tip), strict=True):
            found.setdefault(id_, []).append(trial)
    return found


def _compiles(pattern: Pattern) -> bool:
    with suppress(InvalidInput):
        check([pattern])
        return True
    return False


def trials(ledger: Ledger, patterns: Sequence[Pattern], tip: str = "HEAD") -> list[Trial]:
    """Nothing is fetched."""
    if not patterns:
        return []
    rules = Rules([Rule(FORBID, one["pattern"], one["in"]) for one in patterns], ledger.settings.record_paths)
    past, in_comments = _past(ledger, rules, ledger.objects.find(tip)), list[str]()
    matcher, today = Matcher(rules.rules), defaultdict[Rule, list[Example]](list)
    for hit in matcher.hits(_files_today(ledger, matcher, rules.applies(), in_comments)):
        today[hit.rule].append(Example("", hit.path, hit.line, hit.text))
    if in_comments and not today and not patterns[1:]:
        hint = "comments count only if the pattern starts with their mark, as `// @ts-ignore` does"
        ledger.reporter.notice(f"it matches only in comments, as in {one_line(in_comments[0])}", hint=hint)
    found = []
    for rule, (read, fired, examples) in zip(rules.rules, past, strict=True):
        now = today[rule]
        spread = _first(now[:: len(now) // _EXAMPLES or 1])
        found.append(Trial(rule.pattern, read, fired, list(map(Example._make, examples)), len(now), spread))
    return found


def _past(ledger: Ledger, rules: Rules, tip: str | None) -> list[_Past]:
    """Kept until the tip moves: a pattern is tried, proposed and reviewed, and a replay takes seconds."""
    repo, file = ledger.repo, ledger.folder / "trials-1.json"
    stamp = [tip, rules.records, repo.shallow_edge()]
    known: dict[str, _Past] = files.read_cache(file, stamp) or {}
    keys = {rule: sha256(ascii((rule.pattern, rule.scope)).encode()) for rule in rules.rules}
    if new := [rule for rule in rules.rules if keys[rule] not in known]:
        commits = history.ids(history.offline(repo), [tip], "--no-merges", f"-{COMMITS}") if tip else []
        read, examples = _replay(ledger, rules._replace(rules=new), commits)
        known |= {keys[rule]: (read, len(examples[rule]), _first(examples[rule])) for rule in new}
        if read < len(commits) - repo.is_shallow:
            ledger.reporter.notice(f"only {read:,} commits could be replayed, as this clone lacks some files")
        elif not ledger.detached:
            files.write_cache(file, stamp, known)
    return [known[keys[rule]] for rule in rules.rules]


def _replay(ledger: Ledger, rules: Rules, commits: Sequence[str]) -> tuple[int, dict[Rule, list[Example]]]:
    """How many commits could be read, and a line from each in which a rule fires."""
    matcher, applies = Matcher(rules.rules), cache(rules.applies())
    likely = _in_scope(ledger, rules, commits)
    read = len(commits) - len(likely)
    examples: dict[Rule, list[Example]] = defaultdict(list)

    def may_match(patch: bytes, signs: bytes) -> bool:
        lines = patch.replace(b"\r\n", b"\n").removesuffix(b"\r")
        for sign in signs:
            lines = lines.replace(b"\n%c" % sign, b"\n")
        return matcher.may_match(lines.replace(b"\xef\xbb\xbf", b"")) or b".ipynb\n" in patch

    patches = diffs.patches(history.offline(ledger.repo), likely, MAX_FILE)
    for commit, patch in ledger.reporter.track(patches, "Replaying commits", len(likely)):
        read += 1
        if may_match(patch, b"+"):
            changes = [
                one
                for one, lines in diffs.files_in(patch)
                if (one.path.endswith(".ipynb") or may_match(lines, b"+-")) and applies(one.path)
            ]
            hits = [hit for hit in matcher.hits(texts(ledger, changes, [])) if not hit.waived]
            for hit in {hit.rule: hit for hit in reversed(hits)}.values():
                examples[hit.rule].append(Example(commit, hit.path, hit.line, hit.text))
    return read, examples


def _in_scope(ledger: Ledger, rules: Rules, commits: Sequence[str]) -> Sequence[str]:
    """Those that change a folder in which a rule applies. Finding them takes a tenth as long as a replay."""
    folders = {folder for rule in rules.rules for folder in globs.folders(rule.scope)}
    if commits and "." not in folders and (paths := history.few(folders)):
        with suppress(GitError):  # A partial clone may lack the trees.
            found = history.load(history.offline(ledger.repo), commits, changes=False, paths=paths)
            return [commit.id for commit in found]
    return commits


def _first(examples: Sequence[Example]) -> list[Example]:
    return [one._replace(text=excerpt(one.text)) for one in examples[:_EXAMPLES]]


def _files_today(
    ledger: Ledger, matcher: Matcher, applies: Callable[[str], bool], matching: list[str]
) -> Iterator[tuple[File, File]]:
    """Each tracked file that may match, as if it were new. Their paths are added to `matching`."""
    root = ledger.repo.work_tree
    if root is None:
        changes = diffs.between(ledger.repo, None, "HEAD") if ledger.objects.find("HEAD") else []
        yield from texts(ledger, [one for one in changes if applies(one.path)], [])
        return
    for path in filter(applies, worktree.tracked_files(ledger.repo)):
        with suppress(OSError):
            info = os.lstat(file := f"{root}/{path}")
            if stat.S_ISREG(info.st_mode) and info.st_size <= MAX_FILE:
                with open(file, "rb") as opened:  # noqa: PTH123 - pathlib would double the time.
                    text = text_of(opened.read())
                if path.endswith(".ipynb") or matcher.may_match(text.replace("\r\n", "\n")):
                    matching += [] if path.endswith(".ipynb") else [path]
                    yield File(path, ""), File(path, text)
