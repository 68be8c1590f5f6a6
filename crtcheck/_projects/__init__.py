"""MSBuild and CMake files in, settings out."""
