from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._abi import libstdcxx
from crtcheck._libtorch import downloads
from crtcheck._model.abi import Flavor
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Module
from crtcheck._model.report import Fix
from crtcheck._model.unresolved import Respelling
from crtcheck._rules.rule import Problem, Rule, grouped, severity
from crtcheck._rules.shared import cure
from crtcheck._rules.shared.failures import failure
from crtcheck._rules.shared.placement import better_copy
from crtcheck._rules.shared.wording import loaded_from, named


def _check(facts: Facts) -> Iterator[Problem]:
    for group in grouped(facts.unresolved.respellings, _cause).values():
        lead = group[0]
        ours, theirs = libstdcxx.flavor_of(lead.symbol), libstdcxx.flavor_of(lead.export)
        importers = [respelling.gap.importer for respelling in group]
        other = f"the {facts.libtorch.label}" if lead.gap.is_libtorchs and facts.libtorch else lead.provider.name
        yield Problem(
            severity=severity(True, lead.provider),
            message=f"{named(importers)} and {other} are built with different _GLIBCXX_USE_CXX11_ABI",
            files=[module.path for module in (*importers, lead.provider)],
            details=[
                *loaded_from(facts, lead.provider),
                f"Both have {_symbols.readable(lead.symbol)}, but spell it differently:",
                f"  needed:   {_symbols.unversioned(lead.symbol)}",
                f"  exported: {lead.export}",
                failure(facts, lead.gap),
            ],
            fixes=_fixes(facts, lead, ours, theirs),
            table=[
                ("", "libstdc++ ABI", "flag"),
                (named(importers, most=2), ours, libstdcxx.flag(ours)),
                (lead.provider.name, theirs, libstdcxx.flag(theirs)),
            ],
        )


def _cause(respelling: Respelling) -> object:
    return respelling.gap.is_libtorchs or respelling.provider, libstdcxx.flavor_of(respelling.symbol)


def _fixes(facts: Facts, lead: Respelling, ours: Flavor, theirs: Flavor) -> list[Fix]:
    def is_right(copy: Module, _: Module) -> bool:
        return facts.flavor(copy) is ours or lead.symbol in copy.binary.exports

    risk = "" if theirs is Flavor.CXX11 else "; every other C++ library that it uses then needs that flag too"
    flip = Fix(f"compile {lead.gap.importer.name} with {libstdcxx.flag(theirs)}{risk}")
    if not (lead.gap.is_libtorchs and facts.cure):
        rebuild = Fix(f"build {lead.provider.name} with {libstdcxx.flag(ours)}")
        return [*better_copy(facts, [lead.provider], is_right), flip, rebuild]
    copies = better_copy(facts, facts.graph.libtorch_modules, is_right)
    if facts.libtorch_is_given:
        return [*copies, flip]
    if ours is Flavor.CXX11:
        return [*copies, *cure.offer(facts), flip]
    if downloads.urls(facts.cure.libtorch):
        return [*copies, flip, *cure.offer(facts)]
    return [*copies, flip]


RULE = Rule(
    name="cxx11-abi",
    check=_check,
    summary="Two Linux modules differ in _GLIBCXX_USE_CXX11_ABI",
    description="A symbol is undefined, and a library exports the same declaration as libstdc++'s other ABI spells "
    "it. An error.",
    near_miss="libstdc++ itself, which has both; names that only happen to contain Ss.",
    remedy="Prefer the cxx11 download: changing the macro breaks the program's other C++ libraries.",
)
