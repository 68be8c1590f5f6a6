"""Every rule. Reports keep this order, which puts a cause before what follows from it."""

from crtcheck._model.report import UsageError
from crtcheck._rules import (
    backend_not_linked,
    crt_mismatch,
    cxx11_abi,
    debug_runtime,
    faulty_libtorch,
    iterator_debug_level,
    missing_library,
    missing_symbol,
    mixed_libtorch,
    openmp_conflict,
    outdated_runtime,
    static_crt,
    unexported_template,
    unlinked_library,
    unreadable_file,
    unusable_path,
    version_skew,
    wrong_architecture,
    wrong_toolchain,
)
from crtcheck._rules.rule import Rule

_IN_ORDER = (
    unreadable_file.RULE,
    wrong_architecture.RULE,
    wrong_toolchain.RULE,
    mixed_libtorch.RULE,
    crt_mismatch.RULE,
    iterator_debug_level.RULE,
    cxx11_abi.RULE,
    unexported_template.RULE,
    faulty_libtorch.RULE,
    unlinked_library.RULE,
    unusable_path.RULE,
    missing_library.RULE,
    outdated_runtime.RULE,
    missing_symbol.RULE,
    version_skew.RULE,
    debug_runtime.RULE,
    static_crt.RULE,
    backend_not_linked.RULE,
    openmp_conflict.RULE,
)
RULES = {rule.name: rule for rule in _IN_ORDER}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise UsageError(f"there is no rule {name}; the rules are {', '.join(RULES)}")
    return RULES[name]
