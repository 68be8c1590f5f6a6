"""A configuration of a project, built or not. Nothing is searched: its settings say which LibTorch it gets."""

from crtcheck._model.binary import Binary, Kind, System
from crtcheck._model.project import Project
from crtcheck._model.scenario import Binding, Route, Scenario
from crtcheck._scenarios import words
from crtcheck._scenarios.options import Options
from crtcheck._scenarios.windows_system import HABITS


def scenario(subject: str, project: Project, options: Options) -> Scenario:
    configuration = project.configuration
    program = Binary(
        path=configuration.project, system=System.WINDOWS, kind=Kind.PROGRAM, machine=configuration.machine
    )
    return Scenario(
        subject=subject,
        inputs=(program,),
        route=lambda name, importer, delayed: Route(),
        binding=Binding.BY_IMPORT,
        habits=HABITS,
        words=words.WINDOWS_PROGRAM,
        machine=configuration.machine,
        is_built=False,
        project=lambda: project,
        libtorch=options.libtorch,
    )
