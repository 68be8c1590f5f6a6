"""The words in which findings offer the one LibTorch that cures the program."""

from crtcheck._libtorch import advice, packages
from crtcheck._model.facts import Facts
from crtcheck._model.graph import Module, Origin
from crtcheck._model.report import Fix


def offer(facts: Facts, first: str = "") -> list[Fix]:
    """The ways to get it, each with what to do then. `first` is a step to take before the rebuild."""
    if not facts.cure:
        return []
    takes_another_release = advice.has_no_working_debug(facts.cure.libtorch)
    then = _installing(facts, rebuild=facts.cure.needs_rebuild or takes_another_release or _changes_flavor(facts))
    return advice.download(facts.cure.libtorch, f"{first}, {then}" if first else then)


def offer_if_other(facts: Facts) -> list[Fix]:
    """Nothing unless it is a known release, and not the one at hand."""
    cure = facts.cure
    return offer(facts) if cure and cure.is_other and cure.libtorch.release else []


def offer_of_a_package(facts: Facts) -> list[Fix]:
    """Nothing unless the user has pip or conda, which also install what LibTorch itself needs."""
    return packages.install(facts.cure.libtorch) if facts.cure else []


def built_against(facts: Facts, *modules: Module) -> list[str]:
    """A line for the first of these modules that shows its release."""
    known = facts.needs.built_against if facts.needs else {}
    for module in modules:
        if built := known.get(module):
            verb = "was built against" if built.by_import_hints else "fits"
            return [f"{module.name} {verb} LibTorch {built.label}, going by {built.evidence}"]
    return []


def changes_release(facts: Facts) -> bool:
    return bool(facts.cure and facts.libtorch and facts.cure.libtorch.minor != facts.libtorch.minor)


def _changes_flavor(facts: Facts) -> bool:
    """Then the build still names the old one, and would bring its DLLs back."""
    return bool(facts.cure and facts.libtorch and facts.cure.libtorch.flavor is not facts.libtorch.flavor)


def _installing(facts: Facts, *, rebuild: bool) -> str:
    """What to do with a new LibTorch so that it is the one that loads."""
    root = facts.graph.root
    if facts.scenario.is_link:
        return "and build against it"
    steps = "rebuild against it, and " if rebuild else "and "
    searched = [module for module in facts.graph.libtorch_modules if module.folder.is_searched or rebuild]
    beside = [module for module in searched if module.folder.origin is Origin.BESIDE]
    if beside:
        return f"{steps}copy all its DLLs over those {beside[0].folder.reason}"
    if searched:
        return f"{steps}use its lib folder in place of {searched[0].folder.path}"
    return steps + facts.scenario.words.expose.format(folder="its lib folder", root=root.name)
