"""Did a language model turn an optimization problem into the right solver program?

Importing this package makes `datasets.load_dataset("text2opt")` and
`evaluate.load("opt_exec_match")` work from any folder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from text2opt import aliases

if TYPE_CHECKING:
    from text2opt.benchmarks.builder import generate_dataset as generate_dataset
    from text2opt.benchmarks.loading import load_benchmark as load_benchmark
    from text2opt.benchmarks.sft import sft_dataset as sft_dataset
    from text2opt.benchmarks.sources import BENCHMARKS as BENCHMARKS
    from text2opt.commands.costs import Estimate as Estimate
    from text2opt.commands.evaluation import run_eval as run_eval
    from text2opt.commands.export import export as export
    from text2opt.commands.grade import grade as grade
    from text2opt.commands.solving import Solution as Solution
    from text2opt.commands.solving import solve as solve
    from text2opt.environment import Environment as Environment
    from text2opt.errors import InputError as InputError
    from text2opt.errors import Text2OptError as Text2OptError
    from text2opt.generation.composed.family import ComposedFamily as ComposedFamily
    from text2opt.generation.families import FAMILIES as FAMILIES
    from text2opt.generation.family import Family as Family
    from text2opt.generation.rules.rule import Rule as Rule
    from text2opt.generation.rules.tables import Table as Table
    from text2opt.generation.scale.family import ScaleFamily as ScaleFamily
    from text2opt.generation.scale.family import ScaleRule as ScaleRule
    from text2opt.grading.execution import Execution as Execution
    from text2opt.grading.protocols import PROTOCOLS as PROTOCOLS
    from text2opt.grading.protocols import Protocol as Protocol
    from text2opt.grading.results import Verdict as Verdict
    from text2opt.grading.reward import SolverReward as SolverReward
    from text2opt.grading.reward import solver_reward as solver_reward
    from text2opt.grading.reward_values import Score as Score
    from text2opt.grading.stored_results import StoredResult as StoredResult
    from text2opt.integrations.verl import compute_score as compute_score
    from text2opt.models.base import ContextError as ContextError
    from text2opt.models.base import Model as Model
    from text2opt.models.base import ModelSettings as ModelSettings
    from text2opt.models.base import OutageError as OutageError
    from text2opt.models.base import Reply as Reply
    from text2opt.models.base import Request as Request
    from text2opt.models.providers import PROVIDERS as PROVIDERS
    from text2opt.models.providers import load_model as load_model
    from text2opt.plans.audit import Audit as Audit
    from text2opt.problem import Task as Task
    from text2opt.reports.recorded_outcomes import disagreements as disagreements
    from text2opt.reports.writing import report as report
    from text2opt.runs.loading import load_run as load_run
    from text2opt.runs.loading import load_runs as load_runs
    from text2opt.runs.run import Run as Run
    from text2opt.runs.run import Runs as Runs
    from text2opt.solvers.frameworks import FRAMEWORKS as FRAMEWORKS
    from text2opt.solvers.frameworks import Framework as Framework
    from text2opt.strategies import STRATEGIES as STRATEGIES
    from text2opt.strategies.base import Strategy as Strategy
    from text2opt.strategies.session import Answer as Answer
    from text2opt.strategies.session import Session as Session

__version__ = "0.1.0"

# Each is imported on first use. docs/api.md lists them in this order.
_EXPORTS = {
    "grade": "commands.grade",
    "run_eval": "commands.evaluation",
    "solve": "commands.solving",
    "Solution": "commands.solving",
    "load_run": "runs.loading",
    "load_runs": "runs.loading",
    "report": "reports.writing",
    "disagreements": "reports.recorded_outcomes",
    "load_benchmark": "benchmarks.loading",
    "generate_dataset": "benchmarks.builder",
    "sft_dataset": "benchmarks.sft",
    "export": "commands.export",
    "Run": "runs.run",
    "Runs": "runs.run",
    "Estimate": "commands.costs",
    "StoredResult": "grading.stored_results",
    "Verdict": "grading.results",
    "solver_reward": "grading.reward",
    "SolverReward": "grading.reward",
    "Score": "grading.reward_values",
    "compute_score": "integrations.verl",
    "Environment": "environment",
    "Text2OptError": "errors",
    "InputError": "errors",
    "Model": "models.base",
    "ModelSettings": "models.base",
    "Request": "models.base",
    "Reply": "models.base",
    "OutageError": "models.base",
    "ContextError": "models.base",
    "Strategy": "strategies.base",
    "Session": "strategies.session",
    "Answer": "strategies.session",
    "Task": "problem",
    "Execution": "grading.execution",
    "Family": "generation.family",
    "ComposedFamily": "generation.composed.family",
    "ScaleFamily": "generation.scale.family",
    "ScaleRule": "generation.scale.family",
    "Rule": "generation.rules.rule",
    "Table": "generation.rules.tables",
    "Audit": "plans.audit",
    "Framework": "solvers.frameworks",
    "Protocol": "grading.protocols",
    "load_model": "models.providers",
    "PROVIDERS": "models.providers",
    "STRATEGIES": "strategies",
    "FAMILIES": "generation.families",
    "FRAMEWORKS": "solvers.frameworks",
    "PROTOCOLS": "grading.protocols",
    "BENCHMARKS": "benchmarks.sources",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]


aliases.register()
