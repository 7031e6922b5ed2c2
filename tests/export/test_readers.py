"""In Chromium: the places where a reader could be left with no way on."""

import base64

import pytest

from tests.export.test_browser import browser, expect, listed, page, title

__all__ = ["browser", "page"]
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
RECORD = "# {}\n\nDate: {}\n\n## Status\n\n{}\n\n## Decision\n\nWe do, because it is quick.\n\n{}\n".format
RICH = f"""![A chart](img/a.gif) ![Vector](img/b.svg) See [the code](../src/a.py), [ahead](#whats-next),
[the other](0002-b.md#decision), https://example.org/x, www.example.org and setup.py.[^1]
Run `ssh user@host.example.org`,
or ask zoe@example.org.

- [x] Done
- [ ] To do

> [!NOTE]
> Mind this.

| One | Two |
|---|---|
| {"wide" * 40} | 2 |

## What's next

[^1]: An aside.
"""


@pytest.fixture
def base(world, solo):
    files = {
        "adr/0001-a.md": RECORD("Rich", "2019-01-01", "Accepted", RICH),
        "adr/0002-b.md": RECORD("Shard", "2020-06-01", "Proposed", ""),
        "adr/0003-c.md": RECORD("Use XML", "2019-03-01", "Rejected", ""),
        "adr/0004-d.md": RECORD("Use FTP", "2019-04-01", "Accepted", ""),
        "adr/img/a.gif": PIXEL,
        "adr/img/b.svg": "<svg/>",
    }
    solo.commit("Decide", files | {".gitignore": "", "src/jobs.d/Makefile": "Never use Redis.\n"})
    solo.cli("migrate", "--from", "adr")
    solo.write("adr/0002-b.md", RECORD("Shard by shop", "2020-02-01", "Accepted", ""))
    solo.write("adr/0004-d.md", RECORD("Use FTP", "2019-04-01", "Deprecated", ""))
    solo.git("add", "-A")
    solo.git("commit", "-qm", "Settle", env={"GIT_COMMITTER_DATE": "2024-05-06T12:00:00Z"})
    paths, sources = [".gitignore", "src/jobs.d/Makefile"], ["src/jobs.d/Makefile: Never use Redis"]
    solo.rule = solo.decide("Queue in Postgres", paths=paths, forbid=["import redis"], sources=sources)
    solo.old = solo.decide("Use the staging key")
    solo.leak = solo.decide("Use the key hunter2", replaces=solo.old)
    solo.sdk.redact(solo.leak, "A password.")
    solo.other = solo.decide("Log in with swordfish", "It works.")
    solo.sdk.redact(solo.other, "A password.", summary="Log in with a password", body="It works.")
    solo.sdk.log("open", "Do we round per line?")
    solo.sdk.export_site(folder := world.path / "site")
    return f"{folder.as_uri()}/"


def open_entry(page, base, name):
    page.goto(f"{base}timeline.html")
    page.get_by_role("link", name=name, exact=True).first.click()


def test_a_redacted_entry_says_so_and_leads_on(page, base, solo):
    page.goto(f"{base}entries/{solo.other}.html")
    title(page).to_have_text("This entry was redacted")
    page.locator(".notice a").click()
    title(page).to_contain_text("Log in with")
    page.goto(f"{base}entries/{solo.old}.html")
    expect(page.locator(".status").first).to_have_text("Replaced")


def test_the_404_page_finds_the_site_from_any_of_its_folders(page, base, world, solo):
    (world.path / f"site/entries/{solo.rule[:8]}.html").write_bytes(
        (world.path / "site/404.html").read_bytes()
    )
    page.goto(f"{base}entries/{solo.rule[:8]}.html")
    page.get_by_role("link", name="search").click()
    listed(page).to_have_text(["Queue in Postgres"])


def test_the_404_page_finds_the_site_from_a_folder_that_it_never_had(browser, base, world):
    (world.path / "site/adr/old").mkdir(parents=True)
    (world.path / "site/adr/old/2.html").write_bytes((world.path / "site/404.html").read_bytes())
    with browser.new_context() as context:
        (page := context.new_page()).goto(f"{base}adr/old/2.html")
        link = page.locator("main").get_by_role("link", name="timeline")
        expect(link).to_have_js_property("href", f"{base}timeline.html")


@pytest.mark.parametrize("status", ["Deprecated", "Superseded by [1](0001-a.md)"])
def test_a_record_that_is_edited_after_it_was_retired_is_listed_once(page, base, world, solo, status):
    for more in "Ask Ops.", "Ask Ops, or use SFTP.", "Use SFTP.":
        solo.commit("Edit", {"adr/0004-d.md": RECORD("Use FTP", "2019-04-01", status, more)})
        solo.sdk.export_site(world.path / "site")
    page.goto(f"{base}timeline.html")
    page.locator(".items h3").get_by_role("link", name="Use FTP").click()
    expect(page.locator(".text p").last).to_have_text("Use SFTP.")
    expect(page.locator(".chain li", has_text="Use FTP")).to_have_count(5)
    expect(page.locator(".chain li", has_text="Edited")).to_have_count(4)


def test_the_timeline_has_a_record_under_the_month_that_its_status_changed(page, base):
    page.goto(f"{base}timeline.html")
    that_month = page.locator("h2:text('May 2024') + ul h3")
    assert sorted(that_month.all_text_contents()) == ["Shard by shop", "Use FTP"]
    expect(page.locator("li", has_text="round per line").locator(".status")).to_have_text("Open")


def test_versions_are_in_order_links_open_the_latest_and_a_rejection_never_held(page, base):
    open_entry(page, base, "Rich")
    page.get_by_role("link", name="the other").click()
    title(page).to_have_text("Shard by shop")
    expect(page.locator(":target")).to_have_text("Decision")
    expect(page.locator("article > .facts")).to_contain_text("accepted 2024-05-06")
    expect(page.locator(".chain li > :first-child")).to_have_text(["Shard", "Shard by shop"])
    open_entry(page, base, "Use XML")
    expect(page.locator(".notice")).to_contain_text("proposed, and rejected")


def test_markdown_reads_as_on_its_host(page, base):
    page.set_viewport_size({"width": 320, "height": 640})
    open_entry(page, base, "Rich")
    text = page.locator(".text")
    expect(text.get_by_alt_text("A chart")).to_have_js_property("naturalWidth", 1)
    for words in "[image: Vector] (adr/img/b.svg)", "the code (src/a.py)", "ssh user@host.example.org":
        expect(text).to_contain_text(words)
    assert not any(raw in text.inner_text() for raw in ("[x]", "[^1]", "[!NOTE]", "zoe@"))
    expect(text.get_by_role("checkbox").first).to_be_checked()
    expect(text.locator("a[rel]")).to_have_text(["https://example.org/x", "www.example.org"])
    assert "gradient" in text.locator("table").evaluate("table => getComputedStyle(table).backgroundImage")
    for name, target in ("ahead", "What's next"), ("[1]", "An aside."):
        text.get_by_role("link", name=name).click()
        expect(page.locator(":target")).to_contain_text(target)


def test_a_search_always_offers_a_way_on(page, base, solo):
    page.goto(f"{base}search.html")
    for typed in "postgers", solo.rule[:4]:
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".items h3").first).to_have_text("Queue in Postgres")
    proposal = next(one.entry.id for one in solo.sdk.history() if one.entry.summary == "Shard")
    for typed, found in (
        (proposal, "Shard"),
        (solo.leak[:8], "This entry was redacted"),
        ("ADR-0003", "Use XML"),
    ):
        page.get_by_role("searchbox").fill(typed)
        listed(page).to_have_text([found])
    page.get_by_role("searchbox").fill("zzzzzz")
    expect(page.locator("#instead")).to_be_visible()
    page.get_by_role("searchbox").fill("src/jobs.d/")
    page.get_by_role("link", name="Folder src/jobs.d").click()
    title(page).to_have_text("src/jobs.d")
    page.goto(f"{base}folders.html")
    expect(page.locator(".tree a")).to_have_text(["Top level", "adr", "src", "jobs.d"])


def test_the_page_of_what_is_ruled_out(page):
    page.get_by_role("link", name="Ruled out").click()
    listed(page).to_have_text(["Queue in Postgres"])
    expect(page.locator(".rule dd")).to_have_text(["import redis", "src/jobs.d/Makefile: Never use Redis"])


def test_an_amendment_is_no_change_of_mind(page, base, world, solo):
    solo.sdk.amend(solo.rule, summary="Queue jobs in Postgres")
    solo.sdk.export_site(world.path / "site")
    page.goto(f"{base}timeline.html")
    expect(page.locator(".items li", has_text="in Postgres")).to_have_count(1)
    expect(page.locator("main")).not_to_contain_text("Replaces Queue")
    page.goto(f"{base}entries/{solo.rule}.html")
    expect(page.locator(".notice")).to_contain_text("The latest: Queue jobs in Postgres")
