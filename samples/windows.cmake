set(platform windows)

set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL)
standin(release 2.5.1)
program(fine MyChessCpp chess.cpp release release)
program(release-on-debug MyChessCpp chess.cpp release debug)
program(level-only MyChessCpp chess.cpp release release)
target_compile_options(level-only PRIVATE /Z7 /D_ITERATOR_DEBUG_LEVEL=1)
target_link_options(level-only PRIVATE /DEBUG:FULL /PDBALTPATH:MyChessCpp.pdb)
install(FILES $<TARGET_PDB_FILE:level-only> DESTINATION windows/level-only)
object(chess-md chess.cpp)
object(chess-md-gl chess.cpp /GL)
object(extension-long extension.cpp /DELEMENT=long)
object(extension-int64 extension.cpp /DELEMENT=int64_t)
add_library(score-md STATIC src/score.cpp)
install(FILES $<TARGET_LINKER_FILE:score-md> $<TARGET_LINKER_FILE:release-torch_cpu> DESTINATION windows/objects)

set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded)
program(static-runtime MyChessCpp chess.cpp release release)
object(chess-mt chess.cpp)

# There is no /MTd sample: it would contain the debug runtime, which may not be redistributed.
add_compile_options(/Od)
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDebugDLL)
standin(debug 2.5.1)
standin(debug-1.12 1.12.1)
program(debug-on-release MyChessCpp chess.cpp release release)
program(debug-1.12 where where.cpp debug-1.12 debug-1.12)
object(chess-mdd-bigobj chess.cpp /bigobj)
object(chess-mdd-level0 chess.cpp /D_ITERATOR_DEBUG_LEVEL=0)
add_library(score-mdd STATIC src/score.cpp)
install(FILES $<TARGET_LINKER_FILE:score-mdd> DESTINATION windows/objects)

# A plug-in whose host decides its fate: it gets the LibTorch that lies beside the host.
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL)
add_executable(host src/host.cpp)
add_library(engine MODULE src/engine.cpp)
target_link_libraries(engine PRIVATE release-torch_cpu)
install(TARGETS engine DESTINATION windows/plug-in)
foreach(flavor release debug)
  install(FILES $<TARGET_FILE:host> $<TARGET_FILE:${flavor}-c10> $<TARGET_FILE:${flavor}-torch_cpu>
          DESTINATION windows/plug-in/host-with-${flavor})
endforeach()

# The LibTorch of the sample solution.
install(FILES $<TARGET_FILE:release-c10> $<TARGET_FILE:release-torch_cpu> $<TARGET_LINKER_FILE:release-c10>
              $<TARGET_LINKER_FILE:release-torch_cpu> DESTINATION ../solution/deps/libtorch/lib)
