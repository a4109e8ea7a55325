"""A run's records, put together as one readable account for each answer."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from text2opt.commands.asking.usage import usage_by_model
from text2opt.commands.ruler import refuse_ruler_run
from text2opt.errors import InputError
from text2opt.grading.stored_results import StoredResult
from text2opt.models.base import Reply
from text2opt.models.calls import outcome_of
from text2opt.models.replay import CALLS
from text2opt.models.tool_calls import arguments_of
from text2opt.problem import ToolCall
from text2opt.runs.folder import EXECUTIONS, RESPONSES, RESULTS, RUN, read_document
from text2opt.runs.journal import read_journal
from text2opt.runs.loading import refuse_several_runs
from text2opt.runs.reading import read_replies, read_results

MAX_OUTPUT = 2000

Row = Mapping[str, Any]


class _Index:
    """A journal's rows by their problem and key, read as needed: prompts can fill gigabytes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offsets = {(row["problem"], row["key"]): at for at, row in read_journal(path)}

    def row(self, problem: str, key: str) -> dict[str, Any]:
        if (problem, key) not in self._offsets:
            raise InputError(f"{self._path} lacks a step of {problem!r}.")
        with self._path.open("rb") as file:
            file.seek(self._offsets[problem, key])
            return dict(json.loads(file.readline()))


def read_traces(run: Path, id: str | None = None) -> Iterator[str]:
    """The trace of each answer in a folder of `eval` or `solve`, or just those to one problem."""
    return (trace for _, trace in keyed_traces(run, id))


def keyed_traces(run: Path, id: str | None = None) -> Iterator[tuple[tuple[str, int], str]]:
    """The traces of `read_traces`, each after its problem's id and its sample's number."""
    refuse_ruler_run(run)
    refuse_several_runs(run)
    for name in (RUN, CALLS, EXECUTIONS, RESPONSES):
        if not (run / name).is_file():
            raise InputError(f"{run} is not a folder that `eval` or `solve` wrote: no {name}.")
    read_document(run / RUN)
    found = False
    try:
        calls, executions = _Index(run / CALLS), _Index(run / EXECUTIONS)
        results = read_results(run, finished=False) if (run / RESULTS).exists() else {}
        for key, reply in read_replies(run, finished=False):
            if id in (None, key[0]):
                found, sections = True, _sections(reply.fields, results.get(key), calls, executions)
                yield key, "\n\n".join(sections)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"The records in {run} are damaged ({error!r}).") from error
    if not found:
        raise InputError(f"{run} holds no finished answer" + (f" to {id!r}." if id else "."))


def _sections(
    response: Row, result: StoredResult | None, calls: _Index, runs: _Index
) -> Iterator[str]:
    problem = response["id"]
    yield f"# {problem}, sample {response['sample']}"
    replies: list[tuple[str, Reply]] = []
    shown: dict[str, int] = {}
    chat: list[Row] = []
    for number, event in enumerate(response["trace"], 1):
        if "call" in event:
            call = calls.row(problem, event["call"])
            yield f"## {number}. {event['step'] or 'call'}"
            # Each turn with tools repeats the chat so far, and then the last reply.
            goes_on = chat and "tools" in call and call["messages"][: len(chat)] == chat
            for turn in call["messages"][len(chat) + 1 if goes_on else 0 :]:
                title = (
                    f"Result of {turn['name']!a:.40}" if "tool_call_id" in turn else turn["role"]
                )
                yield _block(title[0].upper() + title[1:], turn["content"])
            chat = call["messages"]
            if "reply" not in call:
                yield f"No reply: {call['context_error']}"
                continue
            reply = outcome_of(call)
            replies.append((reply.fallback or call["model"], reply))
            cost = f"{reply.input_tokens:,} tokens in, {reply.output_tokens:,} out"
            yield _block(
                f"Reply of {replies[-1][0]} ({cost}{', cut off' * reply.truncated})", reply.text
            )
            yield from map(_tool_call, reply.tool_calls)
        elif "execution" in event:
            run = runs.row(problem, event["execution"])
            yield f"## {number}. {event.get('script', 'program')}, in the sandbox"
            if (first := shown.setdefault(run["key"], number)) != number:
                yield f"The same as in step {first}, and not run again."
            elif "script" not in event and not (replies and replies[-1][1].tool_calls):
                yield _block("Program", run["code"])
            yield from _outcome(run["outcome"])
        else:
            yield f"## {number}. note"
            yield _block("Noted", json.dumps(event["note"], indent=2, ensure_ascii=False))
    yield "## Result"
    if response.get("report"):
        yield _block("Report", response["report"])
    if response.get("limit"):
        yield f"Stopped early: {response['limit']}"
    if result:
        yield f"Verdict: {result.verdict} ({result.reason})"
    line = "{}: {calls:,} calls, {input_tokens:,} tokens in, {output_tokens:,} out"
    yield "\n".join(line.format(model, **costs) for model, costs in usage_by_model(replies).items())


def _tool_call(call: ToolCall) -> str:
    arguments = "\n".join(f"{name}:\n{value}" for name, value in arguments_of(call).items())
    return _block(f"Call of {call['name']!a:.40}", arguments or call["arguments"])


def _outcome(outcome: Row) -> Iterator[str]:
    if outcome["failure"]:
        yield _block("Outcome", f"{outcome['failure']}: {outcome['reason']}")
    elif outcome["objective"] is None:
        yield "Outcome: it ended cleanly"
    else:
        yield f"Outcome: {outcome['status']}, objective {outcome['objective']:.10g}"
    for name in ("traceback", "diagnosis", "output"):
        if text := outcome[name].strip():
            yield _block(name.capitalize(), "..." * (len(text) > MAX_OUTPUT) + text[-MAX_OUTPUT:])


def _block(title: str, text: str) -> str:
    """Indented, so that nothing a model wrote can pass for one of the trace's own lines."""
    return f"{title}:\n\n{textwrap.indent(text.rstrip(), '    ')}"
