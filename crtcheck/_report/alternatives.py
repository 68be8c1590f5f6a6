"""What goes wrong only when a program is started in another way than the one that was checked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from crtcheck._model.facts import Facts
from crtcheck._model.graph import Module
from crtcheck._model.report import Finding, Fix, Severity
from crtcheck._model.scenario import Alternative
from crtcheck._rules.shared.wording import unpacking

# That a library is then not found at all is no surprise, and has its own note.
_EXPECTED = ("missing-library", "unusable-path", "backend-not-linked")


def that_matter(facts: Facts) -> Iterator[Alternative]:
    """Those in which some module would come from another folder."""
    for alternative in facts.scenario.alternatives:
        if alternative.origin is None or _affected(facts, alternative):
            yield alternative


def warnings(alternative: Alternative, facts: Facts, known: list[Finding], others: Iterable[Finding]) -> list[Finding]:
    """The `others` that the `known` findings do not cover. None is an error, since nobody may start it that way."""
    rules = {finding.rule for finding in known if finding.severity is not Severity.NOTE}
    found = []
    for finding in others:
        is_worth_it = finding.severity is Severity.ERROR or alternative.origin is not None
        if is_worth_it and finding.rule not in rules and finding.rule not in _EXPECTED:
            message = f"{alternative.circumstance}, {finding.message}"
            fixes = (Fix(alternative.fix), *finding.fixes) if alternative.fix else (_letting_win(facts, alternative),)
            found.append(replace(finding, severity=Severity.WARNING, message=message, fixes=fixes))
    return found


def _letting_win(facts: Facts, alternative: Alternative) -> Fix:
    folder = _affected(facts, alternative)[0].folder
    text = facts.scenario.words.prefer.format(folder=folder.path, root=facts.graph.root.name)
    return Fix(unpacking(folder) + text)


def _affected(facts: Facts, alternative: Alternative) -> list[Module]:
    return [module for module in facts.graph.modules if module.folder.origin is alternative.origin]
