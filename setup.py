from pathlib import Path

from setuptools import find_packages, setup

# Lower bounds are kept low, as text2opt is installed beside the pins of trainers such as verl.
# The `lowest` steps of tests/install_matrix.py test them.
EXTRAS = {
    "hf": ["transformers>=5.5", "torch>=2.6", "accelerate>=1.1"],
    "openai": ["openai>=2.54"],
    "anthropic": ["anthropic>=1"],
    "semopt": ["z3-solver>=4.13"],
    "ray": ["ray>=2.55"],
    "serve": ["starlette>=0.40", "uvicorn>=0.30"],
    "vllm": ["vllm>=0.36"],
    # tokenizers 1 has another interface, and transformers does not take it.
    "ruler": ["matplotlib>=3.8", "tokenizers>=0.21,<1"],
    "frameworks": [
        *("coptpy>=8", "cplex>=22.2", "cpmpy>=1", "cvxpy>=1.10", "docplex>=2.32.259"),
        *("minizinc>=0.10", "mip>=3", "ortools>=9.15", "pyomo>=6.10.1"),
        "pulp>=3,<4",  # 4 no longer bundles CBC
        # Replies often import these beside a solver.
        *("matplotlib>=3.8", "networkx>=3", "openpyxl>=3.1", "seaborn>=0.13", "sympy>=1.12"),
        *("prettytable>=3.9", "tabulate>=0.9", "xlsxwriter>=3.1"),
    ],
}
EXTRAS["train"] = [
    *EXTRAS["hf"],
    "peft>=0.22",  # can refuse an adapter whose keys do not match
    "transformers>=5.23",  # has `activation_checkpointing`
    "trl>=1.20",
]
EXTRAS["dev"] = [
    *(need for extra in ("hf", "openai", "anthropic", "frameworks") for need in EXTRAS[extra]),
    *EXTRAS["ray"],
    *EXTRAS["ruler"],
    *EXTRAS["semopt"],
    *EXTRAS["serve"],
    *EXTRAS["train"],
    "transformers[serving]",
    "build",
    "hypothesis",
    "import-linter",
    "mypy",
    "playwright",
    "psutil",
    "pytest",
    "pytest-xdist",
    "ruff",
    "uv",
]

setup(
    name="text2opt",
    version="0.1.0",
    description="Did a language model turn an optimization problem into the right solver program?",
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    # The metric ships inside the package, so that its bare name resolves outside a checkout.
    packages=[*find_packages(include=["text2opt", "text2opt.*"]), "text2opt.opt_exec_match"],
    py_modules=["text2opt_verifiers"],
    package_dir={"text2opt.opt_exec_match": "metrics/opt_exec_match"},
    package_data={
        "": ["py.typed", "*.md", "**/*.parquet", "**/*.jinja", "**/*.json", "**/*.toml"],
        "text2opt.reports": ["templates/*"],
    },
    install_requires=[
        "click>=8.5",
        "datasets>=4",
        "evaluate>=0.4.6",
        "genai-prices>=0.4",
        "gurobipy>=13",  # the licence bundled with 12 expired on 2026-11-23
        # 1.15 bundles a HiGHS library that clashes with the one in OR-Tools.
        "highspy>=1.10,!=1.15.*",
        "huggingface_hub>=1.4",  # has `EvalResultEntry`
        "jinja2>=3.1",
        "json-repair>=0.50",
        "landlockpy>=0.2,<0.3",
        "markdown-it-py>=3",
        "numpy>=1.26",
        "pyarrow>=15",
        "pydantic>=2.11",
        "pyscipopt>=5.5",
        "python-calamine>=0.12",  # has `preserve_errors`
        "python-dotenv>=1",
        "pyyaml>=6",
        "rich>=13",
        # gurobipy's matrix interface needs it, and replies use that.
        "scipy>=1.15",  # the HiGHS in earlier ones can run past its time limit
        "seccompy>=0.2,<0.3",
        "urllib3>=2",
        "wrapt>=1.17",
    ],
    extras_require=EXTRAS,
    entry_points={
        "console_scripts": ["text2opt = text2opt.cli.app:main"],
        "inspect_ai": ["text2opt = text2opt.integrations.inspect_tasks"],
    },
    classifiers=["Operating System :: POSIX :: Linux", "Typing :: Typed"],
)
