from collections.abc import Iterator

from crtcheck import _symbols
from crtcheck._model.facts import Facts
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule
from crtcheck._rules.shared.wording import named


def _check(facts: Facts) -> Iterator[Problem]:
    gaps = facts.unresolved.foreign
    if not gaps:
        return
    objects = [gap.importer for gap in gaps]
    symbol = gaps[0].symbols[0]
    yield Problem(
        severity=Severity.ERROR,
        message=f"MinGW compiled {named(objects)}, but LibTorch for Windows is built with MSVC",
        files=[module.path for module in objects],
        details=[
            f"needed: {_symbols.readable(symbol)}, spelled {symbol}",
            "The two compilers spell C++ names and lay out classes differently, so no MinGW program can link it.",
            'The linker says "undefined reference".',
        ],
        fixes=[
            Fix("build with MSVC or clang-cl; in CLion, Qt Creator and VS Code, choose the Visual Studio toolchain"),
            Fix("keep the code that uses LibTorch in a DLL built with MSVC, and call that through a C interface"),
        ],
    )


RULE = Rule(
    name="wrong-toolchain",
    check=_check,
    summary="A MinGW object wants LibTorch's C++ names",
    description="LibTorch for Windows is built with MSVC, whose C++ names and layouts MinGW does not share. An error.",
    near_miss="clang-cl; MinGW code that calls a C interface; a LibTorch that MinGW built, and that has the names.",
    remedy="Build with MSVC or clang-cl.",
)
