"""The leaderboard's pages, in a real browser."""

import pytest

from tests.browser import PHONE, browser, off_screen, page
from tests.leaderboard.entries import SOLUTIONS, SPLIT, lines, write
from tests.programs import fenced
from text2opt.files.folders import write_files
from text2opt.grading.settings import GradingSettings
from text2opt.hub.repositories import repositories
from text2opt.leaderboard import regrading
from text2opt.leaderboard.ranking import rank
from text2opt.leaderboard.site import site_files
from text2opt.leaderboard.splits import Splits, public_split

__all__ = ["browser", "page"]

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`broad` solves two transportation problems, and `cheap` one facility location problem."""
    folder, split = tmp_path_factory.mktemp("site"), public_split("default")
    other = public_split("facility_location").rows[0]
    entries = {
        "broad": ({SPLIT.rows[n]["id"]: SOLUTIONS[n] for n in (1, 2)}, 9000),
        "cheap": ({other["id"]: fenced(other["solution"])}, 800),
    }
    for model, (replies, tokens) in entries.items():
        about = {"dataset": "default", "dataset_fingerprint": split.fingerprint}
        header = lines(**about, model=model, tokens=tokens)[0]
        rows = [{"id": id, "replies": [replies.get(id, "")]} for id in split.problems]
        write(folder / f"{model}.jsonl", [header, *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regrading, "cached_assets_path", folder.joinpath)
        standings = rank(sorted(folder.glob("*.jsonl")), Splits(), GradingSettings(workers=1))
    write_files(folder / "site", site_files(standings))
    return folder / "site"


def test_entries_and_families_can_be_sorted(site, page):
    page.goto((site / "index.html").as_uri())
    assert "No entries yet" in page.inner_text("#bind")
    models, matrix = page.locator("#default .who b"), page.locator("#default .matrix tbody th")
    expect(models).to_have_text(["broad", "cheap"])
    page.click("#default [data-sort=tokens]")
    expect(models).to_have_text(["cheap", "broad"])
    expect(page.locator("#default .entry .rank")).to_have_text(["2", "1"])
    page.click("#default [data-sort=tokens]")
    expect(models).to_have_text(["broad", "cheap"])
    page.click("#default [data-sort=facility_location]")
    expect(matrix).to_have_text(["cheap", "broad"])
    page.click("#default summary")
    assert "transportation\t\t4.0%" in page.inner_text("#default .more").replace("\n", "")

    page.set_viewport_size(PHONE)
    expect(page.locator("#default .card:has(.matrix)")).to_contain_class("scrolls")
    assert off_screen(page, "nav a, #default .costs > *") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_published_steps_name_the_owner_the_source_and_each_board(site, page, tmp_path):
    write_files(tmp_path, repositories("acme", site, "https://example.org/t?a&b")[-1].files)
    page.goto((tmp_path / "index.html").as_uri())
    assert "OWNER" not in page.text_content("main")
    assert page.get_attribute("#submit a", "href") == "https://example.org/t?a&b"
    assert "pip install" in page.inner_text("#submit")
    assert "--dataset" not in page.text_content("#default .steps")
    for config in ("bind", "composed", "scale"):
        expect(page.locator(f"#{config} .steps pre")).to_contain_text(f"--dataset {config} ")
        expect(page.locator(f"#{config} .steps pre")).to_contain_text("--owner acme")


def test_the_catalogue_is_searched_shared_and_shows_tables(site, page):
    solved = next(row for row in SPLIT.rows[1:3] if "| ---" in row["description"])
    page.goto((site / "index.html").as_uri())
    page.click("#default >> text=Browse them")
    page.wait_for_url("**/problems-default.html")
    page.select_option("#family", "transportation")
    expect(page.locator("#count")).to_have_text("50 of 800 problems")
    page.go_back()
    expect(page.locator("#family")).to_have_value("")
    expect(page.locator("#count")).to_have_text("800 of 800 problems")
    # This id is also the end of ids in two other families.
    page.fill("#search", solved["id"].upper())
    expect(page.locator("#count")).to_have_text("1 of 800 problems")
    page.click(".problem:not([hidden]) summary")
    page.wait_for_url("**open=*")
    page.reload()
    opened = page.locator(".problem[open]")
    expect(opened.locator("summary")).to_contain_text([solved["id"]])
    expect(opened.locator("summary")).to_contain_text("50.0%")
    expect(opened.locator("table").first).to_be_visible()
    assert "---" not in opened.inner_text()
    assert str(solved["objective"]) not in opened.inner_text()
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.goto((site / "problems-composed.html").as_uri() + "?difficulty=5")
    hardest = sum(row["difficulty"] == 5 for row in public_split("composed").rows)
    expect(page.locator(".problem:not([hidden])")).to_have_count(hardest)
