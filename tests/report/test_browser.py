"""The page in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from hamlet_core.syntax.terms import quote
from tests.recommend.planted import SPACE, TRIALS, advise, plant

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
MARKUP = '"></style><i class="leak">{{ 7 * 7 }}&amp;'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def page(hamletc, tmp_path):
    path, output = tmp_path / "rules.hamlet", tmp_path / "report.html"
    odd = quote(MARKUP)
    path.write_text(f"{SPACE}step({odd}). operator({odd}, minmax). odd :=> forbidden([{odd}], dt).")
    trials = [*TRIALS, ([MARKUP], "knn", 0.9), (["rebalancing"], "knn", MARKUP)]
    plant(path, trials, labels=(MARKUP, "long" * 40), outcomes=([0, 0, 0, 1], [0, 0, 1, 1]))
    advise(path, "forbidden([rebalancing], dt)")
    assert hamletc("report", path, "-o", output).status == 0
    # Playwright's event loop would disturb the asynchronous tests, so it does not outlive a test.
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser:
        page = browser.new_page()
        page.goto(output.as_uri())
        yield page


def test_the_page(page):
    seen = []
    page.on("console", lambda message: seen.append(message.text))
    page.on("request", lambda request: request.url.startswith("data:") or seen.append(request.url))
    page.reload()
    assert seen == [page.url]

    assert page.locator("#estimate .figure").all_inner_texts() == ["0.9300", "0.5000"]
    assert page.locator("#confusion tbody td").all_inner_texts() == ["2", "1", "66.7%", "0", "1", "100.0%"]
    assert page.locator("#by-algorithm tbody tr").first.inner_text().split() == ["knn", "5", "0.8500", "0.9500"]
    assert page.locator("#progress .record").bounding_box()["width"] > 300
    assert page.locator(".graph img").evaluate("image => image.naturalWidth") > 100
    assert "forbidden([rebalancing], dt)" in page.inner_text("#recommended")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")

    assert page.locator(".leak, script").count() == 0
    assert all(MARKUP in page.inner_text(part) for part in ("#confusion", "#by-step", "#trials"))

    for width in (360, 700, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.set_viewport_size({"width": 360, "height": 800})
    fitted = page.locator(".graph img").bounding_box()["width"]
    page.get_by_label("Actual size").check()
    assert page.locator(".graph img").bounding_box()["width"] > fitted

    def colours(**media):
        page.emulate_media(**media)
        return page.locator("body").evaluate("body => getComputedStyle(body).color")

    light = colours(color_scheme="light")
    assert colours(color_scheme="dark") != light
    assert colours(color_scheme="dark", media="print") == light

    refusal = """() => new Promise(resolve => {
        document.addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
        setTimeout(resolve, 5000);
        new Image().src = "beside.png";
    })"""
    assert page.evaluate(refusal) == "img-src"
