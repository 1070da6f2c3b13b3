"""The report in headless Chromium. Every test also fails on a request or a console error."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.agency import AS_OF, Agency, portfolio
from tests.report.pages import number

NAMES = ['</template><script>alert(1)</script>"><img src=x>', "=SUM(A1)", "Hôtel {{ 7 * 7 }} & Co"]
HOTELS = 27


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    """With portfolio.html, and hotel.html for the hotel with the worst name."""
    folder = tmp_path_factory.mktemp("reports")
    tables = portfolio(hotels=HOTELS, countries=["IT", "DE"], days=40)
    tables["hotels"]["name"] = NAMES + [f"Inn {n}" for n in range(len(NAMES), HOTELS)]
    agency = Agency(f"sqlite:///{folder}/agency.db").set_up().load(tables)
    agency.sql(
        "UPDATE constraints SET daily_budget = 5 WHERE hotel_id = '0002'",
        "DELETE FROM observations WHERE hotel_id IN ('0020', '0021')",
        "UPDATE hotels SET currency = 'CHF' WHERE hotel_id = '0021'",
        "UPDATE bids SET bid = 0 WHERE hotel_id = '0022'",
        "UPDATE constraints SET min_roi = 0, daily_budget = 9e999 WHERE hotel_id = '0023'",
        "UPDATE constraints SET min_bid = 1, max_bid = 1 WHERE hotel_id = '0024'",
        "UPDATE constraints SET end_date = '2026-01-01' WHERE hotel_id = '0025'",
    )
    agency.suggest(as_of="2026-06-12")
    agency.sql("UPDATE bid_suggestions SET suggested_bid = current_bid")
    agency.run("nightly", "--as-of", AS_OF)
    agency.run("report", "--as-of", AS_OF, "-o", folder / "portfolio.html")
    agency.run("report", "--as-of", AS_OF, "-o", folder / "hotel.html", "--hotel", "0001")
    return folder


@pytest.fixture
def visit(browser, folder):
    page, troubles = browser.new_page(), []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.is_navigation_request() or troubles.append(sent.url))

    def go(name):
        page.goto((folder / f"{name}.html").as_uri())
        return page

    yield go
    page.close()
    assert not troubles


def column(page, place):
    return page.locator(f"[data-place]:visible > :nth-child({place})").all_inner_texts()


def test_campaigns_sort_by_number_and_are_searched(visit):
    page = visit("portfolio")
    assert len(column(page, 1)) == 25
    page.click("#show-all")
    for descending in (True, False):
        page.locator("#campaign-list th", has_text="Revenue a day").press("Enter")
        *known, unpriced, idle = column(page, 7)
        revenues = list(map(number, known))
        assert (len(revenues), unpriced, idle) == (HOTELS - 2, "-", "-")
        assert revenues == sorted(revenues, reverse=descending)
    page.fill("#search", "GOOGLE hotel {{")
    assert column(page, 1) == [f"0003 {NAMES[2]} · google"]
    page.fill("#search", "")
    page.check("#only-attention")
    assert column(page, 1) == ["0002 =SUM(A1) · google"]


def test_a_campaigns_charts_are_drawn_on_demand_and_its_name_stays_text(visit):
    page = visit("portfolio")
    expect(page.locator("article")).to_have_count(0)
    page.fill("#search", "0001")
    page.click("[data-place]:visible")
    expect(page.locator("article figure > svg")).to_have_count(4)
    expect(page.locator("article h3")).to_contain_text(NAMES[0])
    expect(page.locator("img, article script")).to_have_count(0)

    page.click("#attention a")  # a campaign that the search has hidden
    expect(page.locator("article h3", has_text="=SUM(A1)")).to_be_in_viewport()


def test_new_idle_locked_and_switched_off_campaigns_open_cleanly(visit):
    page = visit("portfolio")
    page.fill("#search", "Inn 002")
    rows = page.locator("[data-place]:visible").all()
    for row in rows:
        row.click()
    expect(page.locator("article")).to_have_count(len(rows))
    assert len(rows) == 8
    assert not re.findall(r"NaN|Infinity|undefined|∞", page.inner_html("#campaign-list"))


def test_choosing_a_bid_draws_its_marks_where_the_axis_says(visit):
    page = visit("hotel")
    expect(page.locator("h1")).to_have_text(NAMES[0])
    row = page.locator(".bids tr", has_text="Germany, tablet")
    row.click()
    expect(page.locator(".viewer h4")).to_have_text("Germany, tablet")
    chart = page.locator(".viewer figure > svg").first
    ticks = chart.evaluate(
        """svg => [...svg.querySelectorAll('[text-anchor=middle]')].slice(0, 2)
            .map(tick => [Number(tick.textContent), Number(tick.getAttribute('x'))])"""
    )
    (first, left), (second, right) = ticks

    def bids_at(selector):
        places = chart.locator(selector).evaluate_all(
            "marks => marks.map(mark => mark.getBBox()).map(box => box.x + box.width / 2)"
        )
        return [first + (x - left) / (right - left) * (second - first) for x in places]

    suggested = number(row.locator("b").inner_text())
    assert bids_at(".suggested path") == pytest.approx([suggested], abs=0.002)
    assert bids_at(".current path") == pytest.approx([0.72], abs=0.002)
    assert bids_at(".seen circle") == pytest.approx([0.6, 0.72], abs=0.002)


@pytest.mark.parametrize("name", ["portfolio", "hotel"])
def test_it_fits_a_phone_and_on_paper_nothing_is_cut_off(visit, name):
    page = visit(name)
    for kind in ("trend", "record"):
        expect(page.locator(f"[data-figure={kind}] > svg").first).to_be_visible()
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    assert len(column(page, 1)) == (HOTELS if name == "portfolio" else 1)
    assert page.locator(".scroller").evaluate_all(
        "boxes => boxes.every(box => box.scrollHeight <= box.clientHeight + 1)"
    )
