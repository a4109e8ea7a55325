import pytest
from hypothesis import given
from hypothesis import strategies as st

from text2opt.grading.extraction import extract_program

CODE = "import gurobipy as gp\nm = gp.Model()\nif m:\n    m.optimize()\n"
DRAFT = "import gurobipy\nprint('draft')\n"
INDENTED = "".join(f"   {line}\n" for line in CODE.splitlines())

WRAPPINGS = {
    "fence": f"Text.\n```python\n{CODE}```\nMore.",
    "no language": f"```\n{CODE}```",
    "other language names": f"``` Py\n{DRAFT}```\n```gurobi\n{CODE}```",
    "tildes": f"~~~python\n{CODE}~~~",
    "long fence": f"````python\n{CODE}````",
    "title": f'```python title="a.py"\n{CODE}```',
    "windows": f"```python\n{CODE}```".replace("\n", "\r\n"),
    "in a list": f"1. Run:\n   ```python\n{INDENTED}   ```",
    "opens mid-line": f"Here it is: ```python\n{CODE}```",
    "closes against the code": f"```python\n{CODE.rstrip()}```",
    "prose after the close": f"```python\n{CODE}``` That is all.",
    "unclosed": f"```python\n{CODE}",
    "unclosed draft": f"```python\n{DRAFT}\nAgain:\n```python\n{CODE}```",
    "draft first": f"```python\n{DRAFT}```\nBetter:\n```python\n{CODE}```",
    "snippet after": f"```python\n{CODE}```\nThe call:\n```python\nm.optimize()\n```",
    "shell after": f"```python\n{CODE}```\n```bash\npython -c 'import gurobipy'\n```",
    "output after": f"```python\n{CODE}```\n```\nOptimal objective 5\n```",
    "fence mentioned": f"I use a ```python block, as in ```x```.\n```python\n{CODE}```",
    "reasoning before": f"<think>\n```python\n{DRAFT}```\n</think>\n```python\n{CODE}```",
    "reasoning after": f"```python\n{CODE}```\n<think>\n```python\n{DRAFT}```\n</think>",
    "reasoning left open": f"```python\n{CODE}```\n<think>\n```python\n{DRAFT}```",
    "open fence in reasoning": f"<think>```python\nx = 1</think>\n```python\n{CODE}```",
    "template opened the reasoning": f"```python\n{DRAFT}```\n</think>\n{CODE}",
    "reasoning ends in a fence": f"<think>\n```python\n{DRAFT}```</think>\n```python\n{CODE}```",
    "bracketed reasoning": f"[THINK]```python\n{DRAFT}```[/THINK]\n{CODE}",
    "tag mentioned": f"No `<think>` is needed.\n```python\n{CODE}```",
    "python tag": f"<model>max x</model>\n<python>\n{CODE}</python>",
    "code tag": f"<code>{CODE}</code>",
    "unclosed tag": f"<python>\n{CODE}",
    "fence in a tag": f"<answer>\n```python\n{CODE}```\n</answer>",
    "unclosed fence in a tag": f"<python>\n```python\n{CODE}</python>",
    "tag after a draft": f"```python\n{DRAFT}```\n<python>{CODE}</python>",
    "bare": CODE,
    "bare among prose": f"Sure!\nHere is the code:\n\n{CODE}\nThis solves it.\n- Fast",
    "bare before a formula": f"{CODE}\nThe optimum is x = 5.",
    "bare before a stray fence": f"{CODE}```",
}


@pytest.mark.parametrize("reply", WRAPPINGS.values(), ids=WRAPPINGS)
def test_the_program_is_found(reply):
    assert extract_program(reply) == CODE


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "The answer is 42.",
        "You could import gurobipy and solve it.",
        "```python\n```",
        "```\nmax 3x + 2y\n```",
        "```bash\npip install gurobipy\n```",
        f"<think>\n```python\n{CODE}```\n",
        f"<think>```python\n{CODE}```</think>It is 42.",
        f"```python\n{DRAFT}```</think>It is 42.",
        f"```python\n{DRAFT}```\n[/THINK]It is 42.",
    ],
)
def test_no_program(reply):
    assert extract_program(reply) is None


def test_python_without_a_solver_is_still_a_program():
    assert extract_program("```python\nprint(42)\n```") == "print(42)\n"


@pytest.mark.parametrize(
    "line",
    [
        'print("```")',
        "# wrap it in ```",
        'print("</think>")',
        "spent = hours[think] <= 8",
        '"""\nThis text is a docstring.\n"""',
        "N = 3\nA, B = 1, 2\nX if N else B",
    ],
)
@pytest.mark.parametrize("wrapping", ["```python\n{}```", "{}"])
def test_code_that_looks_like_markup_is_kept(line, wrapping):
    code = f"{CODE}{line}\nm.dispose()\n"
    assert extract_program(wrapping.format(code)) == code


prose = st.text(st.characters(exclude_characters="`~<[", codec="utf-8"))


@given(prose, prose)
def test_prose_never_changes_a_fenced_program(before, after):
    assert extract_program(f"{before}\n```python\n{CODE}```\n{after}") == CODE


markup = ["```", "```python", "~~~", "<think>", "</think>", "<code>", "</code>", "\n", " ", "`"]


@given(st.lists(st.sampled_from([*markup, DRAFT]) | prose).map("".join))
def test_whatever_was_reasoned_is_ignored(reasoning):
    assert extract_program(f"<think>{reasoning}\n</think>\n```python\n{CODE}```") == CODE
