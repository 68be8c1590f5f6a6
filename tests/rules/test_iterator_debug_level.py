from scene import verdicts


def test_a_pdb_is_read_though_the_first_import_of_its_dll_is_a_c_name(scene):
    scene.add({"app.exe": "app-layers.exe", "lib.dll": "lib-needing.dll", "impl.dll": "lib-level-1.dll"})
    assert verdicts(scene.check("app.exe")) == []
    scene.add({"lib-level-1.pdb": "lib-level-1.pdb"})
    assert verdicts(scene.check("app.exe")) == ["warning iterator-debug-level"]
