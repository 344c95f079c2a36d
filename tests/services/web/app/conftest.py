"""What the tests of the pages share. Each of their modules has an `app` of its own."""

import re

import pytest

OURS = re.compile(r"file://|http://127\.0\.0\.1:")


@pytest.fixture
def visit(app, browser):
    """Opens a page as a new visitor. No page may have an error, or load anything from elsewhere."""
    contexts, problems = [], []

    def visit(url=app.printed, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        page.on("request", lambda sent: OURS.match(sent.url) or problems.append(sent.url))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
