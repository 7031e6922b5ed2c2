"""Building the entries for `log`, `retract`, `pin`, `checkpoint` and `close`.

Text that is copied from an earlier entry is redacted, or a credential there would get the new one refused.
"""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from git_lifeline.credentials import redact
from git_lifeline.errors import InvalidInput
from git_lifeline.git import worktree
from git_lifeline.ledger import retractions, threads
from git_lifeline.ledger.branches import checkout, checkpoints
from git_lifeline.ledger.open import Ledger, split_id
from git_lifeline.ledger.refresh import current_ledger
from git_lifeline.ledger.write import Writer
from git_lifeline.model import body as bodies
from git_lifeline.model import globs
from git_lifeline.model.body import MAIN
from git_lifeline.model.branch import DETACHED, GUEST
from git_lifeline.model.checkpoint import Progress
from git_lifeline.model.details import NO_DETAILS, Details, details_of
from git_lifeline.model.draft import Draft, Outcome, tidy_body, tidy_line
from git_lifeline.model.entry import MAX_PARENTS, Entry, check_kind
from git_lifeline.model.replacing import replacing
from git_lifeline.model.row import Row
from git_lifeline.model.sources import Source
from git_lifeline.model.text import clip, one_of, short_ids
from git_lifeline.store import patterns
from git_lifeline.store.catalog import Catalog


def record(writer: Writer, draft: Draft, *, propose: bool = False) -> Outcome:
    ledger = writer.ledger
    kind = check_kind(draft.kind.strip().lower())
    summary, why = tidy_line(draft.summary, "summary"), tidy_body(draft.body)
    parents, cites = resolve_parents(ledger, draft.parents)
    if kind == "correction" and (not parents or cites or draft.replaces):
        hint = "name what it supersedes with --parents, or use `git lifeline retract ID`"
        raise InvalidInput(
            "a correction needs parents in its own line, and supersedes exactly those", hint=hint
        )
    if kind in ("decision", "correction") and not bodies.prose(why):
        raise InvalidInput(f"{one_of(kind)} needs its why", hint="give the reason with --body or --body-file")
    sources = draft.sources or details_of(why).sources
    sources = verified_sources(ledger, sources) if sources else None

    with ledger.writing():
        catalog = ledger.catalog
        old = _replaced(ledger, draft.replaces) if draft.replaces else None
        declared = bodies.thread_of(kind, why)
        asked = draft.thread or (old.thread if old and declared == MAIN else declared)
        thread = threads.thread_key(catalog, asked, ledger.name)
        check_paths(ledger, draft.paths, must_exist=kind == "decision")
        paths = bodies.list_block("paths", (tidy_line(path, "path") for path in dict.fromkeys(draft.paths)))
        leading = {} if thread == declared else {"thread": thread}
        body = bodies.compose(leading, why, paths, bodies.list_block("cites", cites))
        parents = parents or threads.default_parents(catalog, thread)
        if old and old.id not in parents:
            parents.append(old.id)
        if kind == "correction":
            parents += _companions(catalog, parents)
            parents += [
                one for id_ in parents for one in retractions.carried(catalog, id_) if one not in parents
            ]
        details = Details(forbid=draft.forbid or None, remind=draft.remind or None, sources=sources)
        if old and not details.patterns and patterns.of(catalog, old.id).patterns:
            ledger.reporter.advise(
                f"the patterns of {old.id[:8]} end with it; `amend` gives this one its own"
            )
        if old:
            tidied = Draft(kind, summary, body, dedup_key=draft.dedup_key, everywhere=draft.everywhere)
            return writer.submit(*replacement(writer, tidied, old, parents, details), propose=propose)
        key, everywhere = draft.dedup_key, draft.everywhere
        entry = writer.entry(kind, summary, body, parents, key, everywhere=everywhere, details=details)
        return writer.submit(entry, propose=propose)


def verified_sources(ledger: Ledger, sources: Sequence[Source]) -> list[Source]:
    from git_lifeline.ledger.sources.proof import verified

    return verified(ledger, sources)


def _companions(catalog: Catalog, ids: Sequence[str]) -> list[str]:
    """An entry that is retracted before it was shared has replaced nothing."""
    unshared = (id_ for id_ in ids if catalog.waits_in(id_) not in (None, GUEST))
    return [
        one
        for id_ in unshared
        for one in catalog.replacing(id_)
        if one not in ids and not catalog.corrections_of(one)
    ]


def replacement(
    writer: Writer, draft: Draft, old: Row, parents: Sequence[str], details: Details = NO_DETAILS
) -> list[Entry]:
    """The entry that takes the place of `old`, and the corrections that say so. `draft` is tidy already.

    An entry of this branch that was never shared stays behind: the new one gets its parents and its paths,
    and replaces whatever it did.
    """
    catalog, body, retired = writer.ledger.catalog, draft.body, [old]
    if is_unshared_draft(writer.ledger, old):
        earlier = (id_ for fix in catalog.replacing(old.id) for id_ in catalog.parents(fix))
        retired += (row for row in map(catalog.row, earlier) if row.waits_in != old.waits_in)
        parents = [id_ for id_ in (*parents, *catalog.parents(old.id)) if id_ != old.id]
        if not details.amends and not bodies.items(body, "paths"):
            body = bodies.compose(
                {}, body, bodies.list_block("paths", bodies.items(catalog.entry(old.id).body, "paths"))
            )
    new = writer.entry(
        draft.kind,
        draft.summary,
        body,
        list(dict.fromkeys(parents)),
        draft.dedup_key,
        replaces=[old.id],
        everywhere=draft.everywhere,
        details=details,
    )
    return [new, *(replacing(new, row, is_amended=row.id in details.amends) for row in retired)]


def is_unshared_draft(ledger: Ledger, row: Row) -> bool:
    """Whether an entry waits for this branch, and nothing else needs it to land."""
    if row.waits_in not in checkout.keys_of(ledger):
        return False
    return not ledger.catalog.children(row.id)


def resolve_parents(ledger: Ledger, texts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Full ids, and as `line:id` those that are in another line."""
    parents, cites = [], []
    for text in [texts] if isinstance(texts, str) else texts:
        line, prefix = split_id(text, ledger.name)
        if line == ledger.name:
            parents.append(ledger.catalog.resolve(prefix))
        else:
            with current_ledger(ledger.repo, line, ledger.reporter) as other:
                parents.append(other.catalog.resolve(prefix))
            cites.append(f"{line}:{parents[-1]}")
    return list(dict.fromkeys(parents)), list(dict.fromkeys(cites))


def check_paths(ledger: Ledger, paths: Iterable[str], *, must_exist: bool = True) -> None:
    """A link that matches no file would be silent for good. One may come before its file, though."""
    for path in paths:
        if os.path.lexists(ledger.repo.root / path):
            continue
        if globs.is_glob(path):
            warn_of_dead_globs(ledger, [path])
        elif must_exist and ledger.repo.work_tree:
            hint = f"if that is a mistake, `{ledger.command('unlink')} ID PATH` undoes it"
            ledger.reporter.notice(f"{path} does not exist", hint=hint)


def warn_of_dead_globs(ledger: Ledger, scope: Sequence[str]) -> None:
    if not (scope and ledger.repo.work_tree):
        return
    tracked = worktree.tracked_files(ledger.repo)
    for glob in dict.fromkeys(glob.removeprefix(globs.EXCLUDE) for glob in scope):
        if not any(globs.matches(glob, path) for path in tracked):
            hint = "`*` stays within a folder, and `**` crosses folders"
            ledger.reporter.notice(f"{glob} matches no tracked file", hint=hint)


def _replaced(ledger: Ledger, text: str) -> Row:
    line, prefix = split_id(text, ledger.name)
    if line != ledger.name:
        raise InvalidInput("an entry can replace only one of its own line", hint=f"pass --line {line}")
    return ledger.catalog.current(prefix)


def retract(writer: Writer, prefix: str, why: str, summary: str | None, *, everywhere: bool) -> Outcome:
    from git_lifeline.ledger import read

    catalog = writer.ledger.catalog
    target = catalog.current(prefix)
    summary = summary or clip(f"Retracted: {redact(target.summary)}", 200)
    replaced = read.replaced_only_by(catalog.entry(target.id), partial(read.show, writer.ledger))
    draft = Draft("correction", summary, why, target.thread, [target.id], everywhere=everywhere)
    outcome = record(writer, draft)
    for old in () if target.waits_in else replaced:
        writer.ledger.reporter.notice(
            f"{old.entry.id[:8]}, which {target.id[:8]} replaced, stays superseded",
            hint=f"to restore it, retract {short_ids(old.superseded_by)}",
        )
    return outcome


def decision_in_force(catalog: Catalog, prefix: str, done: str) -> Row:
    """The entry that is to be `done`, as in "pinned"."""
    target = catalog.current(prefix)
    if target.kind == "decision" and not target.superseded:
        return target
    what = (
        f"{'redacted' if target.redacted else 'superseded'} {target.kind}"
        if target.superseded
        else target.kind
    )
    heirs = catalog.successors(target.id) if target.superseded else []
    instead = f"{short_ids(heirs)} has replaced it" if heirs else "`git lifeline context` lists them"
    raise InvalidInput(
        f"{target.id[:8]} is {one_of(what)}", hint=f"only a decision in force can be {done}; {instead}"
    )


def pin(writer: Writer, prefix: str, why: str) -> Outcome:
    with writer.ledger.writing():
        catalog = writer.ledger.catalog
        target = decision_in_force(catalog, prefix, "pinned")
        if pins := catalog.pins_of(target.id):
            return unchanged(pins[0])
        body = bodies.compose({"pin": target.id}, tidy_body(why))
        summary = f"pin: {redact(target.summary)[:180].strip()}"
        return writer.submit(writer.entry("note", summary, body, [target.id]))


def unpin(writer: Writer, prefix: str, why: str) -> Outcome:
    with writer.ledger.writing():
        catalog = writer.ledger.catalog
        target = catalog.current(prefix).id
        pins = [row.id for row in catalog.pins_of(target)]
        if not pins:
            raise InvalidInput(f"{target[:8]} is not pinned", hint="`git lifeline context` marks what is")
        if target in pins:
            hint = f"record it again without the label, with --replaces {target[:8]}"
            raise InvalidInput(f"{target[:8]} is pinned by its own `priority` label", hint=hint)
        body = tidy_body(why) or writer.default_why("unpinned")
        return writer.submit(writer.entry("correction", f"unpin: {target[:8]}", body, pins))


def checkpoint(
    writer: Writer, thread: str | None, progress: Progress, summary: str | None, parents: Sequence[str]
) -> Outcome:
    ledger, progress = writer.ledger, progress.tidied()
    if not any(progress.sections().values()):
        raise InvalidInput(
            "the checkpoint is empty", hint="give --goal, --done, --next, --blocked or --tried"
        )
    merged, cites = resolve_parents(ledger, parents)
    with ledger.writing():
        catalog = ledger.catalog
        branch = ledger.trunks.side_branch if ledger.binding.public else None
        branch = None if branch == DETACHED else branch
        if branch and not thread:
            key = checkpoints.thread_of(ledger, branch)
        else:
            key = threads.thread_key(catalog, thread, ledger.name)
        if (opening := catalog.find(key)) and opening.kind == "open" and not opening.standing:
            hint = (
                f"use another thread, or retract {catalog.corrections_of(key)[0].id[:8]} to reopen this one"
            )
            raise InvalidInput(f"the thread {key[:8]} is closed", hint=hint)
        live = catalog.live_checkpoints(key, MAX_PARENTS - len(merged))[::-1]
        earlier = [Progress.read(catalog.entry(row.id).body) for row in live]
        carried = [state for state in earlier if state != Progress()] or _last_known(catalog, key)
        if branch and not thread and any(one.closed for one in catalog.threads(key)):
            earlier, carried = [], []  # An earlier branch of this name had another goal.
        progress = progress.continuing(carried if writer.allow_secret else list(map(_redacted, carried)))
        if earlier == [progress] and not catalog.threads(key)[0].closed and {*merged} <= {live[0].id}:
            return unchanged(live[0])
        label = clip(redact(threads.label(catalog, key)), 60)
        summary = tidy_line(summary or clip(f"checkpoint {label}: {progress.headline()}", 200), "summary")
        body = bodies.compose({}, progress.body(key), bodies.list_block("cites", cites))
        above = list(dict.fromkeys([*(row.id for row in live), *merged])) or threads.default_parents(
            catalog, key
        )
        details = Details(branch=checkpoints.begin(ledger, branch) if branch else "")
        return writer.submit(writer.entry("checkpoint", summary, body, above, details=details))


def _redacted(state: Progress) -> Progress:
    return Progress(*(tuple(map(redact, items)) for items in state.sections().values()))


def _last_known(catalog: Catalog, thread: str) -> list[Progress]:
    """A checkpoint written as free text has no goal to hand on, so look behind it."""
    rows = (
        catalog.history(kind="checkpoint", thread=thread, limit=20)
        if catalog.live_checkpoints(thread, 1)
        else []
    )
    states = (Progress.read(catalog.entry(row.id).body) for row in rows if row.standing)
    return [state for state in states if state != Progress()][:1]


def close(writer: Writer, thread: str, why: str) -> Outcome:
    ledger, why = writer.ledger, tidy_body(why)
    with ledger.writing():
        catalog = ledger.catalog
        key = threads.existing_thread(catalog, thread, ledger.name)
        summary = clip(f"Closed: {redact(threads.label(catalog, key))}", 200)
        if (opening := catalog.find(key)) and opening.kind == "open":
            if not opening.standing:
                return unchanged(catalog.corrections_of(key)[0])
            body = bodies.compose({"thread": key}, why or writer.default_why("closed"))
            return writer.submit(writer.entry("correction", summary, body, [key]))
        if not (found := catalog.threads(key)):
            raise threads.UnknownThread(thread)
        if found[0].closed:
            return unchanged(catalog.row(found[0].newest))
        body = bodies.compose(bodies.in_thread(key, {"closed": "true"}), why)
        return writer.submit(writer.entry("note", summary, body, [found[0].newest]))


def unchanged(row: Row) -> Outcome:
    return Outcome("duplicate", row.id, row.kind, row.summary)
