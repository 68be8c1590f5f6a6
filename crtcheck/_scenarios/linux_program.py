"""A Linux program, or a shared library whose host is not known. Its search order is plain glibc's."""

from crtcheck._formats.binaries import Binaries
from crtcheck._model.binary import Binary, Kind
from crtcheck._model.scenario import Binding, Scenario
from crtcheck._scenarios import words
from crtcheck._scenarios.linux_system import HABITS, GlibcSearch
from crtcheck._scenarios.options import Options


def scenario(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    search = GlibcSearch(root, binaries, options.folders)
    is_program = root.kind is Kind.PROGRAM
    return Scenario(
        subject=subject,
        inputs=(root,),
        route=search.route,
        binding=Binding.BY_SCOPE,
        habits=HABITS,
        words=words.LINUX,
        search_is_known=is_program,
        machine=root.machine,
        alternatives=options.alternatives(search.route),
        libtorch=options.libtorch,
        has_unknown_host=not is_program,
        expects_release=options.expects_release,
        unchecked=search.unchecked(),
    )
