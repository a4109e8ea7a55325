"""The families of the `discrete` config: one for each module here, in alphabetical order."""

from pkgutil import iter_modules

from text2opt.generation.discrete.family import Family
from text2opt.registry import Registry

FAMILIES = Registry[Family](
    "discrete family", {name: f"{__name__}.{name}:FAMILY" for _, name, _ in iter_modules(__path__)}
)
