import shutil

import pytest
from sample_solution import FOLDER, FOR_DEBUG, PROPS, edit
from scene import DEBUG_TORCH, ROOT


@pytest.fixture
def faulty(scene):
    shutil.copytree(ROOT / "samples/solution", scene.root, dirs_exist_ok=True)
    return scene


@pytest.fixture
def right(faulty):
    return edit(faulty, PROPS, FOLDER, f"{FOLDER}\n{FOR_DEBUG}").add_torch("deps/other/lib", DEBUG_TORCH)
