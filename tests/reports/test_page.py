"""The page, in a real browser."""

import json
import shutil

import pytest

import text2opt
from tests.browser import PHONE, browser, off_screen, page
from tests.programs import fenced, worth
from tests.reports.grids import write_grid
from tests.strategies.scripted import CRASHES, RIGHT, Scripted, write_questions
from text2opt.grading.settings import GradingSettings
from text2opt.reports.report import Report

__all__ = ["browser", "page"]

expect = pytest.importorskip("playwright.sync_api").expect

MARKUP = "</script><!--<script>document.title='run'</script><img src=x onerror=document.title=1>"


@pytest.fixture
def opened(page, tmp_path):
    """Opens a report on these folders."""

    def open_report(*folders):
        file = tmp_path / "report.html"
        file.write_bytes(Report(folders, GradingSettings(workers=1)).files("report")[file.name])
        page.goto(file.as_uri())
        return page

    return open_report


@pytest.fixture(scope="module")
def repaired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eval")
    options = {"strategy": "repair", "oracle": True, "samples": 2, "workers": 1}
    dataset = write_questions(folder / "questions.jsonl", 15)
    text2opt.run_eval(Scripted(CRASHES, RIGHT), folder / "run", dataset=dataset, **options)
    return folder / "run"


def show(page, tab):
    page.get_by_role("button", name=tab, exact=True).click()
    return expect(page.locator("#list pre"))


def test_a_run_opens_to_its_texts(repaired, opened):
    page = opened(repaired)
    expect(page.locator("#overview tbody")).to_contain_text("100.0%")
    expect(page.locator("figure h3")).to_have_text(["pass@k", "Repair", "Accuracy against tokens"])
    expect(page.locator("#count")).to_have_text("1 to 25 of 30")
    page.click("#next")
    expect(page.locator("#list summary")).to_have_count(5)
    page.fill("#search", "Q0")
    expect(page.locator("#count")).to_have_text("1 to 2 of 2")
    page.locator("#list summary").first.click()
    expect(page.locator(".description")).to_have_text("Question number 0.")
    show(page, "Reply").to_have_text(RIGHT)
    show(page, "Program").to_contain_text("model.optimize()")
    expect(page.locator("#list pre")).not_to_contain_text("Here is the program")
    show(page, "Trace").to_contain_text("# q0, sample 0")


def test_two_runs_are_compared_and_filtered(two_runs, opened):
    page = opened(*two_runs)
    expect(page.locator("#overview tbody th")).to_contain_text(["after", "before"])
    expect(page.locator("#test dd")).to_have_text(["12", "+50.0", "+7.4 to +78.4", "0.070"])
    expect(page.locator(".sentence")).to_have_text(
        "after leads before by 50.0 points on 12 shared problems, "
        "which is not significant at the 5% level (p = 0.070)."
    )
    headings = ["after right, before wrong: 7", "before right, after wrong: 1"]
    expect(page.locator(".changes summary")).to_have_text(headings)
    page.select_option("[name=change]", "b")
    expect(page.locator("#list summary")).to_contain_text(["q0afterwrong", "q0beforecorrect"])
    page.click(".changes summary")
    page.click(".changes >> text=q4")
    expect(page.locator("#list summary")).to_contain_text(["q4aftercorrect", "q4beforewrong"])
    page.fill("#search", "")
    page.select_option("[name=run]", label="before")
    page.select_option("[name=family]", "odd")
    page.select_option("[name=verdict]", "correct")
    expect(page.locator("#list summary")).to_contain_text(["q1before", "q3before"])
    expect(page.locator("#count")).to_have_text("1 to 2 of 2")


def test_any_two_runs_with_long_names_are_compared_on_a_phone(two_runs, opened, tmp_path):
    name = "Qwen2.5-Coder-32B-Instruct-repair-temperature-0.7-seed-{}"
    sources = enumerate((*two_runs, two_runs[0]))
    page = opened(*(shutil.copytree(run, tmp_path / name.format(n)) for n, run in sources))
    page.set_viewport_size(PHONE)
    page.select_option("[name=a]", label="Qwen2.5-…erature-0.7-seed-2")
    expect(page.locator(".sentence")).to_contain_text("are level")
    page.select_option("[name=b]", label="Qwen2.5-…erature-0.7-seed-1")
    page.reload()
    expect(page.locator("#test dd")).to_have_text(["12", "-50.0", "-78.4 to -7.4", "0.070"])
    figures = "#test dd, #overview td.number, .breakdown td.number, #verdicts td, #list .key"
    assert off_screen(page, f"nav a, select:not([hidden]), {figures}") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_grid_leads_with_its_table_and_its_costs_on_any_screen(opened, tmp_path):
    page = opened(write_grid(tmp_path / "grid"))
    expect(page.locator("table").first).to_have_id("results")
    expect(page.locator("#results b")).to_have_text(["85.0 ± 7.1", "79.2 ± 5.9"])
    tips = page.locator("[aria-label='Accuracy against cost'] title").all_text_contents()
    assert [tip.partition(" (")[0] for tip in tips] == [
        "strong, at $20.00: 79.2%",
        "weak, at $0.50: 29.2%",
    ]
    expect(page.locator("#costs p")).to_contain_text("Not run on every benchmark: late.")
    page.set_viewport_size(PHONE)
    assert off_screen(page, "#results tbody :is(th, td), #costs :is(text, .key)") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    expect(page.locator("#overview")).to_be_hidden()
    page.get_by_text("Each of the 9 runs").click()
    expect(page.locator("#overview")).to_be_visible()


def test_the_address_holds_the_filters_and_the_open_row(two_runs, opened):
    page = opened(*two_runs)
    page.select_option("[name=family]", "odd")
    page.fill("#search", "q1")  # which is also the start of q10 and q11
    expect(page.locator("#count")).to_have_text("1 to 2 of 2")
    page.locator("#list summary").last.click()
    page.wait_for_url("**open=*")
    page.reload()
    expect(page.locator("#list [open] .description")).to_have_text("Question 1")
    expect(page.locator("#list [open] summary")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#list [open]")).to_have_count(0)
    page.go_back()
    expect(page.locator("#count")).to_have_text("1 to 12 of 12")
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("[name=family]")).to_have_value("odd")


def test_a_failure_opens_to_its_mistake(graded, opened):
    question = (
        "Staff the **hospital** at 2*x**2.\n\n| Ward | Beds |\n| --- | ---: |\n| A \\| B | 55 |"
    )
    crash = fenced("import gurobipy\n\nbeds = {}['(line 1)']\nprint(beds)")
    rows = [
        {"id": "a", "question": question, "answer": 10, "response": crash},
        {"id": "b", "question": "Load the ship.", "answer": 10, "response": fenced(worth(7))},
    ]
    page = opened(graded("run", rows))
    page.fill("#search", "Hospital")
    expect(page.locator("#count")).to_have_text("1 to 1 of 1")
    page.click("#list summary")
    expect(page.locator(".description td")).to_have_text(["A | B", "55"])
    expect(page.locator(".description p").first).to_have_text("Staff the hospital at 2*x**2.")
    expect(page.locator(".suspect")).to_have_text("beds = {}['(line 1)']")
    left, right = (page.locator(name).bounding_box() for name in (".description", ".numbered"))
    assert left["x"] + left["width"] < right["x"]
    page.fill("#search", "ship")
    page.click("#list summary:has-text('wrong_objective')")
    expect(page.locator(".opened dd")).to_have_text(["10", "7"])


def test_a_broken_rule_leads_to_its_replies(plan_runs, opened):
    page = opened(*plan_runs)
    expect(page.locator("#rules tr:has([data-rule=fleet]) .number")).to_have_text(["0", "1"])
    page.click("#rules >> text=fleet")
    expect(page.locator("#count")).to_have_text("1 to 1 of 1")
    page.click("#list summary")
    expect(page.locator(".opened dt")).to_have_text(["Expected", "Got", "Gap"])
    expect(page.locator(".opened li").first).to_contain_text("Most vehicles on one day: day")


def test_the_gap_is_drawn_against_size(scale_runs, opened):
    page = opened(*scale_runs)
    expect(page.locator("#overview .big")).to_have_text(["41.7%", "0.0%"])
    tips = page.locator("[aria-label='Gap against size'] title").all_text_contents()
    assert tips[:4] == [
        "idle, small: 0%",
        "idle, medium: 5%",
        "idle, large: 50%",
        "crammed, small: no plan",
    ]
    page.click("#list summary")
    expect(page.locator(".opened tbody tr").nth(1)).to_have_text("mediumwrong_objective5%25%")


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"oracle": True}, "oracle"),
        ({"template_assisted": True}, "template-assisted"),
        ({"strategy_options": {"mode": "extended"}}, "extended mode"),
        ({"confined": False}, "unconfined"),
        ({"protocol": "orlm"}, "protocol: orlm"),
    ],
)
def test_a_mark_goes_wherever_the_run_does(two_runs, opened, tmp_path, fields, label):
    file = shutil.copytree(two_runs[1], tmp_path / "special") / "run.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))
    page = opened(two_runs[0], file.parent)
    for place in (".notice", "#overview", ".breakdown", "#test", "figure", "#verdicts", "#list"):
        expect(page.locator(f"{place} .mark").first).to_have_text(label)
    expect(page.locator("#overview .mark")).to_have_count(1)


def test_text_stays_text(graded, opened):
    reply = fenced(f"import gurobipy\nraise ValueError({MARKUP!r})") + MARKUP + "\ud83d"
    question = f"{MARKUP} [a](javascript:1) ![b](x)\n\n| A |\n| - |\n| {MARKUP} |"
    row = {"id": MARKUP, "category": MARKUP, "question": question, "answer": 10}
    page = opened(
        graded("<img src=x>", [row | {"response": reply}]), graded("b", [row | {"response": RIGHT}])
    )
    page.click(".changes summary")
    page.locator(".changes a").nth(1).click()
    page.click("#list summary:has-text('runtime_error')")
    for part in (".reason", ".description td", ".description p"):
        expect(page.locator(part).first).to_contain_text(MARKUP)
    assert page.locator(".description a").count() == 0
    for tab in ("Reply", "Program"):
        show(page, tab).to_contain_text(MARKUP)
    expect(page.locator(".breakdown tbody th").first).to_have_text(MARKUP)
    assert (page.locator("img").count(), page.title()) == (0, "2 runs compared · text2opt report")
