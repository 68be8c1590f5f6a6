"""Which of libstdc++'s two ABIs a Linux file was built for."""

from crtcheck._model.abi import Flavor, Runtime
from crtcheck._model.binary import Binary

_CXX11 = Runtime(name="cxx11 ABI", evidence="symbol names", flavor=Flavor.CXX11)
_PRE_CXX11 = Runtime(name="pre-cxx11 ABI", evidence="symbol names", flavor=Flavor.PRE_CXX11)


def flavor_of(symbol: str) -> Flavor:
    """For a name that is known to mangle differently in the two ABIs."""
    if "__cxx11" in symbol or "B5cxx11" in symbol:
        return Flavor.CXX11
    return Flavor.PRE_CXX11


def flag(flavor: Flavor) -> str:
    return f"-D_GLIBCXX_USE_CXX11_ABI={int(flavor is Flavor.CXX11)}"


def by_imports(binary: Binary) -> Runtime | None:
    """None if the file passes no string to another."""
    names = [name for name in binary.undefined if name.startswith("_Z")]
    if any(flavor_of(name) is Flavor.CXX11 for name in names):
        return _CXX11
    if any(name.startswith(("_ZNSs", "_ZNKSs")) for name in names):
        return _PRE_CXX11
    return None


def by_own_exports(binary: Binary, prefixes: tuple[str, ...]) -> Runtime | None:
    """For a library that embeds parts of libstdc++ in both ABIs: only the names with these prefixes count."""
    if any(name.startswith(prefixes) for name in binary.exports.containing("cxx11")):
        return _CXX11
    if any(binary.exports.containing(prefixes[0])):
        return _PRE_CXX11
    return None
