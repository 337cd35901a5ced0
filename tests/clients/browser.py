"""Opens the report of tests/it/reports.rs in Chromium, and uses it."""

import pathlib
import shutil
import sys

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page()
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    url = pathlib.Path(sys.argv[1]).resolve().as_uri()
    page.goto(url)

    shown = page.locator("details:visible")
    expect(shown).to_have_count(5)
    assert page.locator("svg").count() == 3
    page.get_by_label("Search").fill("<script>")
    expect(shown).to_have_count(1)
    shown.locator("summary").click()
    expect(shown.locator("pre", has_text="<script>document.title").first).to_be_visible()
    page.get_by_role("button", name="Show all").click()
    expect(shown).to_have_count(5)
    page.get_by_label("style").select_option('"><b>')
    expect(shown).to_have_count(4)
    page.locator("tr[data-slots]", has_text="=3").click()
    expect(shown).to_have_count(1)

    assert page.title() == "casehard report"
    assert page.locator("img").count() == 0
    assert requests == [url], requests
    assert complaints == [], complaints
