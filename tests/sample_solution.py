"""The parts of samples/solution that tests change."""

SLN, VCXPROJ, PROPS = "MyChessCpp.sln", "MyChessCpp/MyChessCpp.vcxproj", "libtorch.props"
FOLDER = r"<LibTorchDir>$(SolutionDir)deps\libtorch</LibTorchDir>"
FOR_DEBUG = r"""<LibTorchDir Condition="'$(Configuration)'=='Debug'">$(SolutionDir)deps\other</LibTorchDir>"""
STANDARD = "<LanguageStandard>stdcpp17</LanguageStandard>"


def edit(scene, name, old, new):
    text = (scene / name).read_text(encoding="utf-8")
    assert old in text
    return scene.add({name: text.replace(old, new).encode()})
