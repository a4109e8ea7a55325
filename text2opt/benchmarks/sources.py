"""Where the benchmarks that have a name come from. We hold no copy of any of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from text2opt.errors import InputError
from text2opt.registry import Registry


@dataclass(frozen=True)
class GitHubFile:
    """A file in a GitHub repository, pinned to a commit and checked by its hash."""

    repo: str
    revision: str
    path: str
    sha256: str | None


class GitHubFolder(GitHubFile):
    """A folder on GitHub, hashed by `downloads.content_hash`, as an archive's bytes can change."""


class GitHubTree(GitHubFolder):
    """A folder on GitHub whose hash uses git blob ids, so `git ls-tree` is enough to compute it."""


@dataclass(frozen=True)
class HubFolder:
    """A folder of a dataset repository on the Hugging Face Hub."""

    repo: str
    path: str


@dataclass(frozen=True)
class HubDataset:
    """A dataset on the Hugging Face Hub that `datasets` can load."""

    repo: str
    path: str = ""


Source = GitHubFile | HubFolder | HubDataset

BENCHMARKS = Registry[Callable[[str], Iterable[Mapping[str, Any]]]](
    "benchmark", {}, "collections.abc:Callable"
)
"""Benchmarks from other packages. Each is a function from a split's name to its rows."""

HUB_PIN = datetime(2027, 1, 1, tzinfo=UTC)
"""A source on the Hub is read at its last commit before this."""

RULER_SPLIT = "ruler"
OPEN_SOLVERS_SPLIT = "open-solvers"
OR_SPACE_TASKS = ("build", "revise")
NEXTOR_FILES = {"linear": "NExT_LP.json", "nonlinear": "NExT_NLP.json"}

STANDARD = ("nl4opt", "mamo-easy", "mamo-complex", "industryor", "optmath", "optibench")
"""The six benchmarks that papers report."""

_MAMO = ("FreedomIntelligence/Mamo", "2c91069dee5c1e4db4b899eb176ec987d0251bb3")
_SIRL = ("Cardinal-Operations/SIRL", "8e85194b8f251ec229cc310c2c6e8794ead85682")
_LLM4OR = ("LLM4OR/LLM4OR", "75962df5ddf531906fda76f8708c658114e63c0e")
_OPTIMIND = ("microsoft/OptiGuide", "419cf7b9eee20b6af036abf15152fa775b20c951")
_OPT_ENGINE = ("Cardinal-Operations/OPTEngine", "d84a4b49187071debf16f50ba03a193776213edd")
_TEXT2OPT_BENCH_HUB = "ZhiqiGao/Text2Opt-Bench"
_TEXT2OPT_BENCH = GitHubFolder(
    "SprocketLab/Text2Opt-Bench",
    "1d2e23d5726b2a9f2ed1a81995b83ad5da529634",
    "synthetic_dataset",
    None,
)
_MIPLIB_NL = GitHubTree(
    "optsuite/MIPLIB-NL",
    "9f14ad1782eaa547f7dad982d1edb186321ffd88",
    "dataset",
    "708ad90bddff0ef4172d50ee5dda5ce84e7cdf53b0af5883b7581c4149927736",
)
_OR_SPACE = GitHubFolder(
    "0xzhouchenyu/OR-Space",
    "290ee176c1e322195ccf5f8e88fa750169816fdd",
    ".",  # the labels lie outside the folder of workspaces
    "8e17f213a9a81320756ad8b798d85ba26fd4ae079f48532302856501d076612f",
)

EDITIONS: dict[str, dict[str, Source]] = {
    "nl4opt": {
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/NL4OPT.jsonl",
            "7cf8e6fb097a57d9f647ab7b37d005656cbc6a89f6ba2978a52ed618bfbdb5df",
        ),
        "llm4or": GitHubFolder(
            *_LLM4OR,
            "static/clean_benchmarks/NL4Opt",
            "457b310dc82b7a7d132e1a34b667f563535e5cb39c454479d1c3ec2a290bc5b1",
        ),
    },
    "mamo-easy": {
        "original": GitHubFile(
            *_MAMO,
            "data/optimization/Easy_LP/mamo_easy_lp.jsonl",
            "b37ae7d9fc0b8c39e172d070aed84e600549407886ef970083c0f6cadc2e60a6",
        ),
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/MAMO_EasyLP_fixed.jsonl",
            "3704621599ff600216f810dd3b118b6ae86a69eb2afa7f386dbea88069657fb7",
        ),
        "llm4or": GitHubFile(
            *_LLM4OR,
            "static/clean_benchmarks/Mamo/Mamo_easy_lp_clean.jsonl",
            "f9e8e4c32022e466c77fcd6d7261e0fc884b4acb0989e6074db24130c012b3a7",
        ),
    },
    "mamo-complex": {
        "original": GitHubFile(
            *_MAMO,
            "data/optimization/Complex_LP/mamo_complex_lp.jsonl",
            "07eb3db3d2af099871dfa4425b14887775179c158c38944fe4fe152b615bbfc3",
        ),
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/MAMO_ComplexLP_fixed.jsonl",
            "0fe155db0ddb62ab82cdf270f2966afae9f46a512b1c02f6d8a9233f5d3f33c7",
        ),
        "optimind": GitHubFile(
            *_OPTIMIND,
            "optimind/data/optimind_cleaned_classified_mamo_complex.csv",
            "214df853487992f6c76c77f49d48a3f51c060958e635dc35515c0afc6b0947f8",
        ),
        "llm4or": GitHubFile(
            *_LLM4OR,
            "static/clean_benchmarks/Mamo/Mamo_complex_lp_clean.jsonl",
            "28e10dff1146ff635673293b5730abb3d7efa2f7bbe91de60fe67b729dfe7a0d",
        ),
    },
    "industryor": {
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/IndustryOR_fixedV2.json",
            "756549264386d9c28f3bf15b442e4d45e345f809155f7c7951c9b7edfd25ee8b",
        ),
        "original": GitHubFile(
            *_LLM4OR,
            "static/datasets/IndustryOR/dataset.jsonl",
            "4c7f8db266f2f4ccc3d4784fc754ae1ab195226880c9b19b97b67b655fa47752",
        ),
        "optimind": GitHubFile(
            *_OPTIMIND,
            "optimind/data/optimind_cleaned_classified_industryor.csv",
            "fd80b3061e13edc040a7ff395f4f664fd761ad26b651e5dc8dcbbd7d3a48b427",
        ),
        "llm4or": GitHubFile(
            *_LLM4OR,
            "static/clean_benchmarks/IndustryOR.jsonl",
            "d7c2c05377ade5bc6a401ebf3075f0e00fa91068439761e5b46fa3045ffc19b5",
        ),
    },
    "optmath": {
        "original": GitHubFile(
            "optsuite/OptMATH",
            "f15bbc4477c70db85ad148df8bcc1b780bca0f8c",
            "benchmark/OptMATH_Bench.json",
            "c5dbc2bf14995b880d13e306ff54ae81b603f07b565a31e52248533848ad3a93",
        ),
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/OptMATH_Bench_166.jsonl",
            "d773290dcdd21044c1fbed487dd3df44e50ca5550b41c8124fce5d1559efbc2a",
        ),
        "optimind": GitHubFile(
            *_OPTIMIND,
            "optimind/data/optimind_cleaned_classified_optmath.csv",
            "a03c8a92ee594b1eb62b10638c1902f9636940e052c17b5b8bcc00858eb2f515",
        ),
    },
    "optibench": {
        "original": GitHubFile(
            "yangzhch6/ReSocratic",
            "56a638f689abbfd67650121cd4fdbe044e69e86c",
            "data/OptiBench.json",
            "0378fab2065e084563913340bc4cff6818a891dc06c5adc83452b40fbd18e85b",
        ),
        "sirl": GitHubFile(
            *_SIRL,
            "test_data/OptiBench.jsonl",
            "1652b89ba6e3f08b4c67662ea1c8534170577e6f32e486df28befaa0d742174e",
        ),
        "llm4or": GitHubFile(
            *_LLM4OR,
            "static/clean_benchmarks/ReSocratic.jsonl",
            "eaa71af0be1c13597cbdf5f0fd00b99e60376a39117f915d2f5fc9b942765540",
        ),
    },
    "nlp4lp": {
        "original": HubDataset("udell-lab/NLP4LP"),
        "llm4or": GitHubFolder(
            *_LLM4OR,
            "static/clean_benchmarks/NL4LP",
            "f094c3ac6f3eabab3b70d458bd5efc21ae2d6e413014201a73881ab15d05cbbb",
        ),
    },
    "complexor": {
        "llm4or": GitHubFolder(
            *_LLM4OR,
            "static/clean_benchmarks/ComplexOR",
            "aec87b5a00edaf31eff2e3d27e984110d2ef19bee4ffea3f296f619ae2479121",
        ),
    },
}
"""The test split of each edition. A bare name means the first, and stored runs rely on that."""

SOURCES: dict[str, dict[str, Source]] = {
    **{
        f"{name}@{edition}" if position else name: {"test": source}
        for name, editions in EDITIONS.items()
        for position, (edition, source) in enumerate(editions.items())
    },
    "text2opt-bench": {
        "test": _TEXT2OPT_BENCH,
        "prose": _TEXT2OPT_BENCH,
        "capped": _TEXT2OPT_BENCH,
        "resource-train": _TEXT2OPT_BENCH,
        "resource-train-small": _TEXT2OPT_BENCH,
        "train": HubFolder(_TEXT2OPT_BENCH_HUB, "Template_train"),
        "large": HubFolder(_TEXT2OPT_BENCH_HUB, "Template_large"),
        RULER_SPLIT: HubFolder(_TEXT2OPT_BENCH_HUB, "ruler_samples"),
    },
    "dcp-bench": {
        "test": GitHubFolder(
            "DCP-Bench/DCP-Bench-Open",
            "5dbbbac2e881a0cf3def7afc3318e903ecf879ce",
            "dataset",
            "64b343e65f3a6f2a9a079933c4225f1c5dae1bfc6037b5a3b0af5b8613e5eae8",
        )
    },
    "miplib-nl": dict.fromkeys(("test", OPEN_SOLVERS_SPLIT), _MIPLIB_NL),
    "or-space": dict.fromkeys(("test", *OR_SPACE_TASKS), _OR_SPACE),
    "nlp4lp-2024": {
        "test": GitHubFolder(
            *_LLM4OR,
            "static/datasets/NLP4LP",
            "b5cf151373fa85011f4bc58debac2eb48b021b27d6fee3fd7be004698836c7af",
        )
    },
    "retailopt-190": {
        "test": GitHubFile(
            "junbolian/ReLoop",
            "bbaeb66c3e3c6e3acf847c50a314c5d2f8f666ec",
            "data/RetailOpt-190.jsonl",
            "15a8cf96b322111aa72a4e5889673ec08756c5a0547d4515dc02b095a9077127",
        )
    },
    "opt-engine": {
        "test": GitHubFile(
            *_OPT_ENGINE,
            "test_data/canonical/canonical.jsonl",
            "fdc7021278c22b6ffce068a95f0ad7d705cfe50674647b73e6af34f9c97840f5",
        ),
        "wording": GitHubFile(
            *_OPT_ENGINE,
            "test_data/perturbations/linguistic_complexity.jsonl",
            "513aece3dd0e7f2af55b149e8018de4101d79523ef5cc80cd2d72dfc5030ba07",
        ),
        "objective": GitHubFile(
            *_OPT_ENGINE,
            "test_data/perturbations/objective_perturbation.jsonl",
            "4b67402c3eb157d563c39ffcbee639bc367d14dc145b7aab3b046744da3aa566",
        ),
        "constraints": GitHubFile(
            *_OPT_ENGINE,
            "test_data/perturbations/constraint_augmentation.jsonl",
            "79170ad525dae10ad132fa5ad8fdc9d5419c61a6e18e99d2cce5295b7eb64a0c",
        ),
    },
    "logior": {
        "test": GitHubFile(
            "ZJU-TSELab/ORThought",
            "fb8a5ded1ab5f9759a3f513dc96ecb53ee1043d4",
            "datasets/summary/summary_logior.json",
            "4786fdde8efad29ce290d862352e726583282003200f58e4ce19b22c9044e4f1",
        )
    },
    "nextor": dict.fromkeys(
        ("test", *NEXTOR_FILES),
        GitHubFolder(
            "MirrorNew/NExT",
            "d2b37b471c3c79d6c8f889e97305691c7288c464",
            "data/origin_data",
            "ad4755bada6603b99bd1259aaf334b8d6cd01ae09a36f68bf82b18158cd37a37",
        ),
    ),
    "bwor": {
        "test": GitHubFile(
            "bwz96sco/or_llm_agent",
            "dfcc0e79fbe0aea249bf339b919d6843a4807b7e",
            "data/datasets/BWOR.json",
            "a7559b069cf448888242eb3a0fa1cecc9c4d373bd94a94bdff7983daabf339aa",
        )
    },
}
"""The splits of each benchmark, by `NAME` or, but for a first edition, `NAME@EDITION`."""


def source_name(name: str) -> str | None:
    """Return the key of `SOURCES` that `NAME` or `NAME@EDITION` stands for, if there is one."""
    bare = name.partition("@")[0]
    return name if name in SOURCES else bare if with_edition(bare) == name != bare else None


def with_edition(name: str) -> str:
    """Spell out the edition of a bare name, as in `nl4opt@sirl`. Any other name is unchanged."""
    return f"{name}@{next(iter(EDITIONS[name]))}" if name in EDITIONS else name


def find_source(name: str, split: str) -> Source:
    """Return where a split of the benchmark `name` comes from, or raise `InputError`."""
    if split not in SOURCES[name]:
        raise InputError(f"{name} has no split {split!r}; choose from {', '.join(SOURCES[name])}.")
    return SOURCES[name][split]
