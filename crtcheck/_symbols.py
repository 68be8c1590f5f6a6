"""Mangled C++ names: what they mean, and how to show them."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

_LIBTORCH_NAMESPACES = ("at::", "c10::", "torch::", "caffe2::")
_MENTIONS_LIBTORCH = re.compile(r"@(at|c10|torch|caffe2)@|2at|3c10|5torch|6caffe2")
# These gain a pointer at iterator levels 1 and 2. deque, string_view, shared_ptr and function do not.
_GROWING = r"basic_string|vector|(?:unordered_)?(?:multi)?(?:map|set)|(?:forward_)?list|_\w+_iterator"
_MENTIONS_GROWING = re.compile(rf"\?\$(?:{_GROWING})@|path@filesystem@")
_GROWING_TYPE = re.compile(rf"\bstd::(?:(?:{_GROWING})<|w?string\b|filesystem::path\b)")
_NOISE = re.compile(r"\b(?:class|struct|enum|union) |__cxx11::|\[abi:\w+\]| ?__(?:ptr64|cdecl)")
_DEFAULT_ARGUMENT = re.compile(r", ?std::(?:allocator|char_traits|less|hash|equal_to|default_delete)<")


class Name(NamedTuple):
    """A symbol without what differs between compilers and between libstdc++'s two ABIs."""

    qualified: str
    parameters: tuple[str, ...] | None = None
    returns: str = ""
    special: str = ""  # "vtable for"
    is_const: bool = False

    def __str__(self) -> str:
        parameters = "" if self.parameters is None else f"({', '.join(self.parameters)})"
        return f"{self.special} {self.qualified}{parameters}".strip()

    @property
    def template(self) -> tuple[str, str] | None:
        """For an instance of a function template: its name and first argument."""
        match = re.fullmatch(r"([\w:]+)<(.*)>", self.qualified)
        return (match[1], _split_argument(match[2])[0].replace(" *", "*")) if match else None


def is_cpp(symbol: str) -> bool:
    return symbol.startswith(("?", "_Z"))


def unversioned(symbol: str) -> str:
    return symbol if symbol.startswith("?") else re.sub(r"@[A-Z][\w.]*$", "", symbol)


@functools.lru_cache(maxsize=4096)
def parse(symbol: str) -> Name:
    if not is_cpp(symbol):
        return Name(f"ordinal {symbol[1:]}" if symbol.startswith("#") else symbol)
    import demangle  # a clean check has no use for it

    try:
        parts = demangle.signature(unversioned(symbol), language="msvc" if symbol[0] == "?" else "itanium")
    except demangle.DemanglingError:
        return Name(symbol)
    parameters = parts.parameters and tuple(_shorten(text) for text in parts.parameters if text != "void")
    returns = _shorten(parts.return_type or "")
    return Name(_shorten(parts.qualified_name), parameters, returns, parts.special or "", "const" in parts.qualifiers)


def readable(symbol: str, *, with_result: bool = False) -> str:
    name = parse(symbol)
    text = f"{name.returns} {name}".strip() if with_result else str(name)
    return text if len(text) <= 160 else text[:157] + "..."


def mentions_libtorch(symbol: str) -> bool:
    """A quick test that has no false negative."""
    return is_cpp(symbol) and bool(_MENTIONS_LIBTORCH.search(symbol))


def is_libtorch(symbol: str) -> bool:
    return mentions_libtorch(symbol) and parse(symbol).qualified.startswith(_LIBTORCH_NAMESPACES)


def has_growing_type(symbol: str) -> bool:
    """Whether an MSVC name has a type whose layout depends on the iterator debug level."""
    if not _MENTIONS_GROWING.search(symbol):
        return False
    name = parse(symbol)
    return bool(_GROWING_TYPE.search(f"{name.returns} {name}"))


def namesakes(symbol: str, candidates: Iterable[str]) -> list[str]:
    """Those that may be overloads or instances of `symbol`. A filter, so that few need demangling."""
    path = parse(symbol).qualified.partition("operator")[0].partition("<")[0]
    spelling = "{1}@" if symbol.startswith("?") else "{0}{1}" if is_cpp(symbol) else "{1}"
    found = list(candidates)
    for word in reversed(re.findall(r"\w+", path.removeprefix("std::"))):
        part = spelling.format(len(word), word)
        found = [candidate for candidate in found if part in candidate]
    return found


def _shorten(text: str) -> str:
    text = _NOISE.sub("", text)
    while match := _DEFAULT_ARGUMENT.search(text):
        text = text[: match.start()] + _split_argument(text[match.start() + 1 :])[1]
    return text.replace("std::basic_string<char>", "std::string").replace("std::basic_string<wchar_t>", "std::wstring")


def _split_argument(text: str) -> tuple[str, str]:
    """The first template argument, and all that follows it."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character in "<(") - (character in ">)")
        if depth < 0 or (depth == 0 and character == ","):
            return text[:index], text[index:]
    return text, ""
