"""Finds the program in a model's reply, in time linear in the reply's length.

Replies are only roughly Markdown: fences open mid-line, close against the code, or never close.
A conforming parser loses those programs, so the blocks are found here.
"""

import keyword
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from text2opt.solvers.frameworks import UNSUPPORTED_SOLVERS, watched_modules
from text2opt.solvers.recognition import has_python_line, imported_names, is_minizinc

MAX_REPLY_CHARACTERS = 4_000_000

# A pattern that starts with plain text is found several times as fast, so each has a quick form.
_ANGLE_TAG = re.compile(r"</?(?i:think|thinking|thought|reasoning|scratchpad)>")
_ANY_TAG = re.compile(rf"{_ANGLE_TAG.pattern}|\[/?THINK\]")
_BACKTICKS_ON, _ANY_FENCE_ON = re.compile(r"```.*"), re.compile(r"(?:```|~~~).*")
_FENCE = re.compile(r"```+|~~~+")
_LANGUAGE = re.compile(r"[ \t]*[{.]{0,2}([\w+#-]*)")
_CODE_TAG = re.compile(r"<(python|code|answer|solution)>", re.IGNORECASE)
_CLOSING_TAGS = re.compile(r"^</\w+>.*", re.MULTILINE | re.DOTALL)
_PYTHON_NAMES = frozenset({"py", "python", "python3", "py3", "ipython"})
_MINIZINC_END = re.compile(r";[ \t]*(?:%.*)?$", re.MULTILINE)
_MINIZINC_START = re.compile(
    r"^[ \t]*(?:%|/\*|include\s*\"|(?:array|bool|constraint|enum|float|function|int|par|predicate"
    r"|set|solve|string|var)\b|\w+\.\.\w+\s*:)",
    re.MULTILINE,
)
_NOT_PROGRAMS = frozenset({"bash", "console", "diff", "json", "latex", "output", "sh", "shell"})
# No Python statement starts with two bare words, or is one word and a stop.
_PROSE = re.compile(
    rf"\*\*|</?\w+>|[-*] \w|\d+\. \w|(?!(?:{'|'.join(keyword.kwlist)})\b)[A-Z][\w']*"
    r"(?:[.!:]\s*$|[,.!:] [A-Za-z][^=]*$| (?!(?:and|or|if|in|for|not|else|is None)\b)[A-Za-z])"
)


class _Block(NamedTuple):
    language: str
    code: str


def extract_program(reply: str) -> str | None:
    """The last code block that uses a solver, or failing that the last block of Python."""
    text = reply.replace("\r\n", "\n") if "\r" in reply else reply
    text = without_reasoning(text.removeprefix("\ufeff"))
    blocks = [block for block in _blocks(text) if block.language not in _NOT_PROGRAMS]
    if code := _last_using_a_solver(blocks):
        return code
    if not any(map(_is_python, blocks)) and is_minizinc(text):
        return _bare_minizinc(text)
    bare = [] if any(_is_python(block) for block in blocks) else list(_bare_blocks(text))
    last_python = next((b.code for b in reversed([*bare, *blocks]) if _is_python(b)), None)
    return _last_using_a_solver(bare) or (last_python and _tidy(last_python)) or None


def _last_using_a_solver(blocks: list[_Block]) -> str | None:
    solvers = UNSUPPORTED_SOLVERS.union(watched_modules())
    data: list[str] = []  # MiniZinc takes the assignments of a data file in the model too
    for block in reversed(blocks):
        if block.language == "dzn":
            data.append(block.code)
        elif block.language not in _PYTHON_NAMES and is_minizinc(block.code):
            return _tidy("\n".join([block.code, *data[-1:]]))
        if not solvers.isdisjoint(imported_names(block.code)) and _is_python(block):
            return _tidy(block.code)
    return None


def _bare_minizinc(text: str) -> str:
    """From the first item to the last. Its comments may read like prose, so none is cut between."""
    first = _MINIZINC_START.search(text)
    start = first.start() if first else 0
    end = max((item.end() for item in _MINIZINC_END.finditer(text, start)), default=start)
    # The last item needs no semicolon.
    return _tidy(text[start:end] + next(_bare_blocks(text[end:])).code)


def _is_python(block: _Block) -> bool:
    if block.language in _PYTHON_NAMES:
        return bool(block.code.strip())
    return has_python_line(block.code)


def _tidy(code: str) -> str:
    code = code.strip("\n")
    return (textwrap.dedent(code) if code[:1] in " \t" else code).strip() + "\n"


def without_reasoning(reply: str) -> str:
    kept: list[str] = []
    start, reasoning = 0, False
    for tag in (_ANY_TAG if "THINK]" in reply else _ANGLE_TAG).finditer(reply):
        if not reasoning and _is_quoted(reply, tag.start()):
            continue
        if "/" in tag[0]:
            if not reasoning:
                kept.clear()  # the chat template opened the block, so all so far was reasoning
            start, reasoning = tag.end(), False
        elif not reasoning:
            kept.append(reply[start : tag.start()])
            reasoning = True
    return "\n".join(kept if reasoning else [*kept, reply[start:]])


def _is_quoted(text: str, position: int) -> bool:
    return text.endswith(("`", '"', "'"), 0, position) and not text.endswith("```", 0, position)


def _blocks(text: str) -> Iterator[_Block]:
    """Fenced and tagged blocks, in order."""
    position = 0
    for start, end, block in _fenced_blocks(text):
        yield from _tagged_blocks(text[position:start])
        yield block
        position = end
    yield from _tagged_blocks(text[position:])


def _fenced_blocks(text: str) -> Iterator[tuple[int, int, _Block]]:
    marker, language, start, body = "", "", 0, 0
    for here, line, fence in _fence_lines(text):
        offset = here + len(line) + 1
        before, after = line[: fence.start()].strip(), line[fence.end() :].strip()
        named = _LANGUAGE.match(after)
        name = named[1].lower() if named else ""
        if marker:
            in_the_code = before.startswith("#") or (before and after[:1] not in ("", "<"))
            if not fence[0].startswith(marker) or in_the_code:
                continue
            yield start, offset, _Block(language, text[body : here + fence.start()])
            marker = ""
            # A fence that names Python starts a new block: the one before it was left open.
            if name not in _PYTHON_NAMES:
                continue
        inline = fence[0] in after or (before and after.lower() != name)
        if not inline:
            marker, language, start, body = fence[0], name, here, offset
    if marker:
        yield start, len(text), _Block(language, _CLOSING_TAGS.sub("", text[body:]))


def _fence_lines(text: str) -> Iterator[tuple[int, str, re.Match[str]]]:
    """Each line that has a fence, with its offset and the first fence in it."""
    for found in (_ANY_FENCE_ON if "~" in text else _BACKTICKS_ON).finditer(text):
        start = text.rfind("\n", 0, found.start()) + 1
        line = text[start : found.end()]
        if fence := _FENCE.search(line):
            yield start, line, fence


def _tagged_blocks(text: str) -> Iterator[_Block]:
    parts = _CODE_TAG.split(text) if "<" in text else []
    for tag, rest in zip(parts[1::2], parts[2::2], strict=True):
        code = re.split(f"</{tag}>", rest, maxsplit=1, flags=re.IGNORECASE)[0]
        if tag.lower() == "python":
            yield _Block("python", code)
        else:
            yield from _bare_blocks(code)


def _bare_blocks(text: str) -> Iterator[_Block]:
    """Runs of lines between lines of prose."""
    lines: list[str] = []
    in_string = False
    for line in text.split("\n"):
        if not in_string and (_PROSE.match(line) or _FENCE.match(line)):
            yield _Block("", "\n".join(lines))
            lines = []
        else:
            lines.append(line)
            in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
    yield _Block("", "\n".join(lines))
