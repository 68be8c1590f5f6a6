"""The one place that decides what kind of thing is being checked. Each scenario is imported when it is chosen."""

from collections.abc import Sequence
from dataclasses import replace

from crtcheck._abi import inspection
from crtcheck._formats.binaries import Binaries
from crtcheck._libtorch import names
from crtcheck._model.abi import Flavor
from crtcheck._model.binary import Binary, Kind, System, Unreadable
from crtcheck._model.graph import Unchecked
from crtcheck._model.scenario import Scenario
from crtcheck._scenarios.options import Options


def scenario_for(subject: str, inputs: Sequence[Binary], options: Options, binaries: Binaries) -> Scenario:
    """`inputs` is one image, or the files of a link with an object or archive first."""
    root = inputs[0]
    if options.debug_libtorch and inspection.abi_of(root, binaries, with_pdb=False).flavor is Flavor.DEBUG:
        options = replace(options, libtorch=options.debug_libtorch)
    if not root.is_image:
        from crtcheck._scenarios import link

        return link.scenario(subject, inputs, options, binaries)
    choose = _for_library if root.kind is Kind.LIBRARY else _on_its_own
    scenario = choose(subject, root, options, binaries)
    if not options.expects_standalone:
        return scenario
    if scenario.is_python or options.host_is_python:
        unjudged = Unchecked(what=f"{root.name} on a clean PC", reason="it needs a Python with torch there")
        return replace(scenario, unchecked=(*scenario.unchecked, unjudged))
    from crtcheck._scenarios import standalone

    return standalone.on_a_clean_pc(scenario)


def _for_library(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    from crtcheck._scenarios import linux_python, plug_in, python, windows_python

    host = options.host
    if host and host.system is not root.system:
        if options.host_is_named:
            raise Unreadable(f"is for {root.system.title()}, and its host {host.name} is not")
        host = None
    is_pythons = options.host_is_python or python.is_extension(root)
    has_another_host = options.host_is_named and not options.host_is_python
    if host and (has_another_host or not is_pythons):
        return plug_in.scenario(subject, root, _on_its_own(subject, host, options, binaries), options, binaries)
    if root.system is System.LINUX and (is_pythons or names.is_library(root.name)):
        return linux_python.scenario(subject, root, options, binaries)
    if is_pythons:
        return windows_python.scenario(subject, root, options, binaries)
    return _on_its_own(subject, root, options, binaries)


def _on_its_own(subject: str, root: Binary, options: Options, binaries: Binaries) -> Scenario:
    if root.system is System.LINUX:
        from crtcheck._scenarios import linux_program

        return linux_program.scenario(subject, root, options, binaries)
    from crtcheck._scenarios import windows_program

    return windows_program.scenario(subject, root, options, binaries)
