"""The environment's tools for verl, and the agent loop that gives each rollout its episode."""

import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopOutput, ToolListWrap
from verl.experimental.agent_loop.tool_agent_loop import AgentData, ToolAgentLoop
from verl.tools.base_tool import BaseTool
from verl.tools.schemas import OpenAIFunctionToolSchema, ToolResponse

from text2opt.environment import DEFAULT_CALLS, TOOLS, Environment, call_tool, episode_score
from text2opt.errors import InputError
from text2opt.grading.reward import SolverReward
from text2opt.integrations.verl import verl_fields

_SCHEMAS = {schema["function"]["name"]: schema for schema in TOOLS}
_EPISODE = "text2opt"


class EnvironmentTool(BaseTool):
    """The tool of `Environment` that `config["name"]` names.

    It keeps no state, as verl creates and releases a tool around every call. The episode is the
    one that `EnvironmentLoop` put in the rollout's `tools_kwargs`.
    """

    def __init__(self, config: dict[str, Any], tool_schema: Any = None) -> None:
        if config.get("name") not in _SCHEMAS:
            raise InputError(f"The tool's config needs a name: one of {', '.join(_SCHEMAS)}.")
        super().__init__(config, OpenAIFunctionToolSchema.model_validate(_SCHEMAS[config["name"]]))

    async def execute(
        self, instance_id: str, parameters: dict[str, Any], *, agent_data: AgentData, **others: Any
    ) -> tuple[ToolResponse, float, dict[str, Any]]:
        """Answer one call. A single step earns no reward."""
        if _EPISODE not in agent_data.tools_kwargs:
            raise InputError(f"This tool works only in the agent loop {__name__}.EnvironmentLoop.")
        text = await call_tool(agent_data.tools_kwargs[_EPISODE], self.name, parameters)
        return ToolResponse(text=text), 0.0, {}


@cache
def _tools() -> list[EnvironmentTool]:
    """Made once, as verl builds a loop for every rollout, and a tool prints its schema."""
    return [EnvironmentTool({"name": name}) for name in _SCHEMAS]


class EnvironmentLoop(ToolAgentLoop):
    """verl's tool loop on the rows of `text2opt export`, with the submission's reward.

    It scores the rollout itself, since a reward manager gets the whole conversation as one text.

    Args:
        reward: The keywords of `SolverReward`.
        max_calls: As in `Environment`.
    """

    def __init__(
        self,
        *args: Any,
        tools: ToolListWrap,
        reward: Mapping[str, Any] | None = None,
        max_calls: int = DEFAULT_CALLS,
        **others: Any,
    ) -> None:
        super().__init__(*args, tools=ToolListWrap([*_tools(), *tools.tools]), **others)
        # The tools shorten their own output, and verl's default would cut it to 256 characters.
        self.max_tool_response_length = sys.maxsize
        self._environment = Environment(SolverReward(**reward or {}), max_calls)

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> AgentLoopOutput:
        """Play and score one episode."""
        instructions = self._environment.reset(row["reward_model"]["ground_truth"])
        *earlier, last = row["raw_prompt"]
        row["raw_prompt"] = [*earlier, last | {"content": last["content"] + instructions}]
        row["tools_kwargs"] = {**(row.get("tools_kwargs") or {}), _EPISODE: self._environment}
        output = await super().run(sampling_params, **row)
        fields = verl_fields(await episode_score(self._environment))
        output.reward_score, output.extra_fields["reward_extra_info"] = fields["score"], fields
        return output
