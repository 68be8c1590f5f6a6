"""The one place that decides what kind of thing is being checked. Each scenario is imported when it is chosen."""

from collections.abc import Sequence

from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._model.binary import Binary, System
from crtcheck._model.scenario import Scenario
from crtcheck._scenarios import python
from crtcheck._scenarios.options import Options


def scenario_for(subject: str, inputs: Sequence[Binary], options: Options, binaries: Binaries) -> Scenario:
    """`inputs` is one image, or the files of a link with an object or archive first."""
    root = inputs[0]
    if not root.is_image:
        from crtcheck._scenarios import link

        return link.scenario(subject, inputs, options, binaries)
    if root.system is System.LINUX and (python.is_extension(root) or names.is_library(root.name)):
        from crtcheck._scenarios import linux_python

        return linux_python.scenario(subject, root, options, binaries)
    if root.system is System.LINUX:
        from crtcheck._scenarios import linux_program

        return linux_program.scenario(subject, root, options, binaries)
    if python.is_extension(root):
        from crtcheck._scenarios import windows_python

        return windows_python.scenario(subject, root, options, binaries)
    from crtcheck._scenarios import windows_program

    return windows_program.scenario(subject, root, options, binaries)
