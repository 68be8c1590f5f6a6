"""The error that a missing symbol ends in."""

from crtcheck._model.facts import Facts
from crtcheck._model.unresolved import Gap


def failure(facts: Facts, gap: Gap) -> str:
    words = facts.scenario.words
    if gap.delayed:
        return words.delayed
    if not gap.is_imported:
        return words.no_symbol if gap.importer.binary.is_image else words.no_definition
    if gap.symbols and gap.symbols[0].startswith("#"):
        return words.no_ordinal
    return words.no_symbol
