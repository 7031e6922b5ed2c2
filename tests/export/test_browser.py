"""The site in Chromium, opened as files and from a subfolder of a web server."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=[*QUIET, "--no-proxy-server"])


@pytest.fixture(params=["file", "http"])
def base(request, world, shop):
    folder = world.path / "www/team/decisions"
    shop.clone.sdk.export_site(folder)
    if request.param == "file":
        yield f"{folder.as_uri()}/"
        return
    handler = partial(SimpleHTTPRequestHandler, directory=world.path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/team/decisions/"
        server.shutdown()


@pytest.fixture
def page(browser, base):
    """At the first page. Any error, dialog or request that leaves the site is stopped, and fails the test."""
    faults = []

    def watch(route):
        if route.request.url.startswith(base):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with browser.new_context() as context:
        context.route("**/*", watch)
        page = context.new_page()
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, faults.append)
        page.goto(f"{base}index.html")
        yield page
    assert faults == []


def title(page):
    return expect(page.get_by_role("heading", level=1))


def listed(page):
    return expect(page.locator(".items h3"))


def test_from_a_search_to_the_replacement_and_its_permanent_link(page, base, shop):
    page.get_by_role("searchbox").fill("session")
    page.get_by_role("searchbox").press("Enter")
    page.get_by_role("link", name="Queue jobs in Redis").click()
    page.locator(".notice").get_by_role("link", name="Queue jobs in Postgres").click()
    expect(page.locator(".text strong")).to_have_text("invoice")
    expect(page.locator(".chain li")).to_contain_text(["Redis", "Postgres"])
    address = page.get_by_role("link", name="Permanent link").evaluate("link => link.href")
    assert address == f"{base}entries/{shop.postgres}.html"
    page.goto(address)
    title(page).to_have_text("Queue jobs in Postgres")


def test_searching_as_one_types(page, base, shop):
    page.goto(f"{base}search.html")
    for typed, found in {
        "queued JOBS": ["Queue jobs in Postgres", "Queue jobs in Redis"],
        "合計": ["金額は整数で持つ"],
        shop.cents[:8]: ["Keep prices in cents"],
        "drifting zebras": ["Keep prices in cents"],
        "zebras": [],
    }.items():
        page.get_by_role("searchbox").fill(typed)
        listed(page).to_have_text(found)
    expect(page.locator("#found")).to_have_text("Nothing has those words.")


def test_filtering_by_folder(page):
    page.get_by_role("navigation", name="Folders").get_by_role("link", name="src").click()
    listed(page).to_have_text(["Type everything", "Keep prices in cents", "Queue jobs in Postgres"])
    page.get_by_role("link", name="jobs 1").click()
    title(page).to_have_text("src/jobs")
    listed(page).to_have_text(["Queue jobs in Postgres", "Type everything"])


def test_with_the_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("sessions\n")
    listed(page).to_have_text(["Queue jobs in Redis"])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    title(page).to_have_text("Queue jobs in Redis")
    for key in ("Tab", "Enter", "Tab", "Enter"):  # Past the header, to the first link in the entry.
        page.keyboard.press(key)
    title(page).to_have_text("Queue jobs in Postgres")


def test_every_page_fits_a_phone_in_the_dark(page, base, world):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    folder = world.path / "www/team/decisions"
    for file in folder.rglob("*.html"):
        page.goto(f"{base}{file.relative_to(folder).as_posix()}?q=script")
        assert page.evaluate("() => document.documentElement.scrollWidth") == 320, file
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 29)")


def test_hostile_text_stays_text(page, base, shop):
    page.goto(f"{base}search.html?q=<script>alert")
    page.get_by_role("link", name=shop.title).click()
    title(page).to_have_text(shop.title)
    text = page.locator(".text")
    expect(text).to_contain_text("<img src=x onerror=alert(2)>")
    expect(text).to_contain_text("{{ 7 * 7 }} \\u202e")
    links = text.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert links == ["https://outside.invalid/p.png", "https://example.org/"]
    assert text.locator("script, img, meta, [onmouseover], [style], #query").count() == 0
