"""The published downloads that are known to fail."""

from crtcheck._model.abi import Flavor
from crtcheck._model.binary import System
from crtcheck._model.frozen import frozen
from crtcheck._model.libtorch import LibTorch


@frozen
class Fault:
    """What is wrong with some Windows downloads, and the first release that is free of it."""

    versions: tuple[str, ...]  # prefixes
    flavors: tuple[Flavor | None, ...]
    symptom: str
    cured_in: str


_ANY_FLAVOR = (Flavor.RELEASE, Flavor.DEBUG, None)

# At iterator level 2, 1.12's IListRefIterator fails an assertion in its destructor.
ABORTS = Fault(
    versions=("1.12.",),
    flavors=(Flavor.DEBUG,),
    symptom="aborts in where, cat and stack",
    cured_in="1.13.1",
)
NO_MKL_KERNELS = Fault(
    versions=("2.2.2", "2.3.0"),
    flavors=_ANY_FLAVOR,
    symptom="lacks MKL's kernel DLLs",
    cured_in="2.4.1",
)
NO_OPENMP = Fault(
    versions=("2.4.0",),
    flavors=_ANY_FLAVOR,
    symptom="needs a libomp140 DLL that it lacks",
    cured_in="2.4.1",
)


def fault_of(libtorch: LibTorch) -> Fault | None:
    if libtorch.system is not System.WINDOWS or not libtorch.version:
        return None
    for fault in (ABORTS, NO_MKL_KERNELS, NO_OPENMP):
        if libtorch.version.startswith(fault.versions) and libtorch.flavor in fault.flavors:
            return fault
    return None
