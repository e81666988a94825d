"""Drive the built site in Chromium, served from this process on the loopback address."""

import functools
import http.server
import shutil
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup

ROOT = Path(__file__).parent.parent
SITE = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
PAGES = [TOC["root"], *(chapter["file"] for part in TOC["parts"] for chapter in part["chapters"])]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(not (SITE / "index.html").exists(), reason="run 'make book' first")


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    handler = functools.partial(Quiet, directory=SITE)
    with (
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        sync_playwright() as driver,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield (
            driver.chromium.launch(executable_path=CHROMIUM),
            f"http://127.0.0.1:{server.server_port}/",
        )
        server.shutdown()


@pytest.fixture
def page(browser):
    """A page at phone width. Any script error, failed request or outside request fails the test."""
    chromium, address = browser
    page, faults = chromium.new_page(base_url=address, viewport={"width": 390, "height": 800}), []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), block)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda response: response.ok or faults.append(response.url))
    yield page
    page.close()
    assert faults == []


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", PAGES)
def test_links_and_images(name):
    path = SITE / f"{name}.html"
    for link in parsed(path).select("article a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.exists(), link
            assert not url.fragment or parsed(target).find(id=unquote(url.fragment)), link
    assert all(len(image["alt"].split()) > 5 for image in parsed(path).select("article img"))


@pytest.mark.parametrize("name", PAGES)
def test_the_page_works_offline(page, name):
    page.goto(f"{name}.html")
    page.wait_for_function(
        "[...document.querySelectorAll('.math')].every(m => m.querySelector('svg'))"
    )
    assert page.locator("[data-mjx-error]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for chart in page.locator(".live").all():
        for slider in [*chart.locator("input[type=range]").all()] or pytest.fail("no slider"):
            before = chart.locator("svg.marks").inner_html()
            end = "min" if slider.input_value() == slider.get_attribute("max") else "max"
            slider.fill(slider.get_attribute(end))
            page.wait_for_function(
                "([chart, old]) => chart.querySelector('svg.marks').innerHTML != old",
                arg=[chart.element_handle(), before],
            )


def test_there_are_six_live_figures():
    assert sum(len(parsed(SITE / f"{name}.html").select(".live")) for name in PAGES) >= 6


def test_search_finds_super_efficiency(page):
    page.goto("search.html?q=super-efficiency")
    assert page.wait_for_selector("ul.search a[href*=dea_from_scratch]").inner_text()
