"""What a model's tokens cost, in US dollars. Nothing is fetched: genai-prices bundles its list."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from text2opt.errors import InputError
from text2opt.models.keys import variables

_HOSTED = ("openai", "anthropic")
_LIST_NAMES = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cached_tokens": "cache_read_tokens",
    "cache_write_tokens": "cache_write_tokens",
    "reasoning_tokens": "output_reasoning_tokens",
}


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float

    @classmethod
    def read(cls, given: str | Sequence[float]) -> Self:
        """Read IN,OUT or IN,OUT,CACHED. Without the last, cached tokens cost what others do."""
        try:
            rates = [
                float(rate) for rate in (given.split(",") if isinstance(given, str) else given)
            ]
        except (TypeError, ValueError):
            rates = []
        if len(rates) not in (2, 3) or not all(0 <= rate < math.inf for rate in rates):
            raise InputError(
                "`price=` takes dollars for a million input, output and perhaps cached tokens, "
                f"such as 1.25,10,0.125; not {given!r}."
            )
        return cls(*[*rates, rates[0]][:3])


@dataclass(frozen=True, slots=True)
class Tariff:
    """Prices one model: by the user's price, else the server's own figure, else the price list."""

    given: Price | None = None
    listed: Mapping[str, str] | None = None
    """The arguments with which genai-prices finds the model, if it does."""

    @classmethod
    def find(cls, label: str, base_url: str | None, given: Price | None) -> Self:
        """The list is searched by the server's address, so a local "gpt-5" has no price."""
        provider, _, name = label.partition("/")
        if given or provider not in _HOSTED:
            return cls(given)
        url = base_url or variables().get(f"{provider.upper()}_BASE_URL")
        if url and not url.startswith("https://"):  # spares a local server the list's import
            return cls()
        server = {"provider_api_url": url} if url else {"provider_id": provider}
        try:
            _list_price({}, listed := {"model_ref": name, **server})
        except LookupError:
            return cls()
        return cls(listed=listed)

    @property
    def is_known(self) -> bool:
        """Whether a call can be priced before it is made."""
        return bool(self.given or self.listed)

    def cost(self, usage: Mapping[str, Any]) -> float | None:
        """The cost of `usage`, whose keys are named as the fields of `Reply`. None if unknown."""
        if price := self.given:
            cached = usage.get("cached_tokens", 0)
            read = (usage["input_tokens"] - cached) * price.input + cached * price.cached
            return float(read + usage["output_tokens"] * price.output) / 1e6
        if recorded := usage.get("cost"):
            return float(recorded)
        return _list_price(usage, self.listed) if self.listed else None


def _list_price(usage: Mapping[str, Any], listed: Mapping[str, Any]) -> float:
    from genai_prices import Usage, calc_price

    counts = Usage(**{theirs: usage.get(ours, 0) for ours, theirs in _LIST_NAMES.items()})
    return float(calc_price(counts, **listed).total_price)


def total_cost(*costs: float | None) -> float | None:
    """The sum, which is unknown if any part is."""
    return None if None in costs else math.fsum(filter(None, costs))


def dollars(*costs: float | None) -> str:
    """The sum, for people to read. A small one keeps two significant digits."""
    amount, lacks_some = math.fsum(filter(None, costs)), None in costs
    if lacks_some and not amount:
        return "unknown"
    decimals = 1 - math.floor(math.log10(amount)) if 0 < amount < 0.1 else 2
    return f"${amount:,.{decimals}f}" + " + unknown" * lacks_some
