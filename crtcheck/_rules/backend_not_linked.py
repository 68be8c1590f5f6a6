from collections.abc import Iterator

from crtcheck._model.facts import Facts
from crtcheck._model.report import Fix, Severity
from crtcheck._rules.rule import Problem, Rule
from crtcheck._rules.shared.wording import listed


def _check(facts: Facts) -> Iterator[Problem]:
    idle = facts.idle_backends
    if not idle:
        return
    root = facts.graph.root
    yield Problem(
        severity=Severity.WARNING,
        message=f"{root.name} does not load {listed(path.name for path in idle.paths)}, so it cannot use CUDA",
        files=[root.path, *idle.paths],
        details=[
            f"unused in {idle.paths[0].parent}",
            "The linker drops a library from which nothing is called. torch::cuda::is_available() is then false.",
        ],
        fixes=[Fix(idle.how_to_keep), Fix("pass --ignore backend-not-linked, if the CPU is all you need")],
    )


RULE = Rule(
    name="backend-not-linked",
    check=_check,
    summary="The CUDA backend is there, but nothing loads it",
    description="The linker drops torch_cuda because no function in it is called directly, and CUDA is then "
    "unavailable. A warning.",
    near_miss="Python extensions; programs that name the library, and so load it themselves.",
    remedy="Link with /INCLUDE: and one of its exports, or with -Wl,--no-as-needed.",
)
