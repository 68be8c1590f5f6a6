from collections.abc import Iterator

from crtcheck._model.facts import Facts
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule
from crtcheck._rules.shared import crossings
from crtcheck._rules.shared.wording import loaded_from


def _check(facts: Facts) -> Iterator[Problem]:
    differing = []
    for crossing in facts.crossings:
        if crossing.ours.abi == crossing.theirs.abi and crossing.ours.static != crossing.theirs.static:
            differing.append(crossing)
    for group in crossings.by_provider(differing):
        lead = group[0]
        sides = crossings.sides(group)
        provider = crossings.provider_name(facts, group)
        static, wanted = (lead.importer, lead.theirs) if lead.ours.static else (lead.provider, lead.ours)
        yield Problem(
            severity=Severity.WARNING,
            message=f"{lead.importer.name} is built with {lead.ours.name}, but {provider} with {lead.theirs.name}",
            files=[module.path for module in sides],
            details=[
                *loaded_from(facts, *sides),
                "Each side has its own runtime, so they do not share locales, FILEs or errno.",
            ],
            fixes=[Fix(f"build {static.name} with {wanted.name} (C/C++ > Code Generation > Runtime Library)")],
            table=crossings.comparison(facts, sides),
            separate=crossings.other_libraries(group),
        )


RULE = Rule(
    name="static-crt",
    check=_check,
    summary="A /MT module and a /MD module call each other's C++ functions",
    description="The two share layouts and the heap, but not locales, FILEs or errno. A warning: such programs mostly "
    "run.",
    near_miss="C interfaces; an image with no runtime at all.",
    remedy="Build with /MD, as LibTorch is.",
)
