"""A verifiers task set of endless fresh problems, and a harness with the environment's tools."""

import asyncio
import sys
from collections.abc import Iterator
from itertools import cycle
from typing import Any, Literal, Self

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI
from pydantic import model_validator
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import is_context_overflow
from verifiers.v1.utils.loaders import harness_class

from text2opt.benchmarks.forms import in_form
from text2opt.benchmarks.generated import generated_rows
from text2opt.environment import DEFAULT_CALLS, SPARE_TURNS, TOOLS, Environment, call_tool
from text2opt.errors import InputError, Text2OptError
from text2opt.generation.recipe import recipes
from text2opt.grading.reward import SolverReward


class ProblemData(vf.TaskData):
    """One problem. No harness shows `reference` to the model."""

    reference: str


class ProblemConfig(vf.TaskConfig):
    """How an episode is played and scored."""

    reward: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies it
    """The keywords of `SolverReward`."""
    max_calls: int = DEFAULT_CALLS
    """How often the model may read a file or run code."""


class _Tools(Environment):
    def _on_submission(self) -> None:
        """Grade nothing yet. The task grades from the trace, so that `vf-replay` can too."""


class Problem(vf.Task[ProblemData, vf.State, ProblemConfig]):
    """Rewards the submitted program or, under a harness without our tools, the last reply."""

    @vf.reward
    async def solver_reward(self, trace: vf.Trace) -> float:
        """Grade the episode, and record the verdict and the metrics on its trace."""
        reply = trace.info.get("submission", trace.last_reply)
        reward = SolverReward(**self.config.reward)
        score = await asyncio.to_thread(reward.score, reply, self.data.reference)
        if score.reward is None:
            raise Text2OptError(f"{self.data.id} cannot be graded: {score.reason}")
        trace.info["verdict"] = score.verdict.value
        trace.record_metrics(score.metrics())
        return score.reward

    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        """Pass the settings to the harness, which gets the trace but not the task."""
        trace.info["text2opt"] = self.config.model_dump(include={"reward", "max_calls"})


class ProblemsConfig(vf.TasksetConfig):
    """Which problems to make, as in `text2opt.generate_dataset`."""

    family: str = "composed"
    """A family, or a group whose families take turns: "all", "composed" or "scale"."""
    seed: int = 42
    """The same seed gives the same problems. Seed 0 gives the bundled ones."""
    split: str = "train"
    size: str = "small"
    form: Literal["bind", "plan"] = "bind"
    """For the families that would otherwise have their numbers in the text."""
    params: dict[str, str | int] = {}  # noqa: RUF012
    task: ProblemConfig = ProblemConfig()


class Problems(vf.Taskset[Problem, ProblemsConfig]):
    """Makes each problem when it is asked for, with hidden instances and proved labels."""

    INFINITE = True

    def load(self) -> Iterator[Problem]:
        """Yield problems for ever."""
        config = self.config
        SolverReward(**config.task.reward)  # refuses bad settings before any model is called
        chosen = recipes(config.family, config.split, config.size, config.seed, config.params)
        for stream in cycle(generated_rows([recipe], sys.maxsize) for recipe in chosen):
            row = in_form(next(stream), config.form)
            data = ProblemData(id=row["id"], prompt=row["prompt"], reference=row["reference"])
            yield Problem(data, config.task)


class ToolHarness(vf.Harness[vf.HarnessConfig]):
    """Chats with the model in this process, so that all rollouts share the sandbox's servers."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False  # not in verifiers' runtime: only in our sandbox
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: ProblemData,
    ) -> vf.ProgramResult:
        """Play one episode. It ends on a submission, a reply with no call, or a full context."""
        settings = ProblemConfig(**trace.info.pop("text2opt"))
        environment = _Tools(SolverReward(**settings.reward), settings.max_calls)
        messages = [message_to_wire(message) for message in data.prompt]
        messages[-1]["content"] += environment.reset(data.reference)
        if data.system_prompt:
            messages.insert(0, {"role": "system", "content": data.system_prompt})
        tools: Any = TOOLS
        trace.info["submission"] = ""
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
            for _ in range(settings.max_calls + SPARE_TURNS):
                try:
                    completion = await client.chat.completions.create(
                        model=ctx.model, messages=messages, tools=tools
                    )
                except APIStatusError as error:
                    if not is_context_overflow(error):
                        raise
                    break
                turn = completion.choices[0].message.model_dump(exclude_none=True)
                messages.append(turn)
                for call in turn.get("tool_calls", ()):
                    function = call["function"]
                    text = await call_tool(environment, function["name"], function["arguments"])
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
                if environment.submission or not turn.get("tool_calls"):
                    break
        trace.info["submission"] = environment.submission or ""
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class LocalEnvConfig(vf.SingleAgentEnvConfig):
    """verifiers would rent a remote sandbox for each rollout, which our harness does not use."""

    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())

    @model_validator(mode="after")
    def _refuse_a_shell_on_this_machine(self) -> Self:
        harness, is_local = self.agent.harness, self.agent.runtime.type == "subprocess"
        if is_local and harness and harness_class(harness.id).EXECUTES_CODE:
            raise InputError(
                f"The {harness.id} harness would run the model's commands on this machine, within "
                "reach of the labels. Choose a container with --env.agent.runtime.type."
            )
        return self


class LocalEnv(vf.SingleAgentEnv, vf.Env[LocalEnvConfig]):
    """One agent, on this machine. verifiers reads the config's type from the second base."""
