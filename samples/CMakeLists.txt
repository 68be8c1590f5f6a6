# Builds the samples, with MSVC on Windows and with g++ on Linux:
#   cmake -S samples -B build -DCMAKE_BUILD_TYPE=Release
#   cmake --build build --config Release
#   cmake --install build --config Release --prefix samples/bin
# Each target names its own runtime, so one configuration builds them all.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_MSVC_DEBUG_INFORMATION_FORMAT "")  # only level-only has a PDB
project(crtcheck_samples CXX)
set(CMAKE_CXX_STANDARD 17)

# A stand-in LibTorch: the targets <name>-c10 and <name>-torch_cpu.
function(standin name version)
  foreach(library c10 torch_cpu)
    add_library(${name}-${library} SHARED src/standin/${library}.cpp)
    target_compile_definitions(${name}-${library} PRIVATE STANDIN_VERSION="${version}")
    set_target_properties(${name}-${library} PROPERTIES OUTPUT_NAME ${library} RUNTIME_OUTPUT_DIRECTORY ${name}
                          LIBRARY_OUTPUT_DIRECTORY ${name} ARCHIVE_OUTPUT_DIRECTORY ${name})
  endforeach()
  target_link_libraries(${name}-torch_cpu PUBLIC ${name}-c10)
endfunction()

# A program in its own folder, linked with one stand-in and installed beside another.
function(program folder name source linked installed)
  add_executable(${folder} src/${source})
  set_target_properties(${folder} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
  target_link_libraries(${folder} PRIVATE ${linked}-torch_cpu)
  install(TARGETS ${folder} DESTINATION ${platform}/${folder})
  install(FILES $<TARGET_FILE:${installed}-c10> $<TARGET_FILE:${installed}-torch_cpu> DESTINATION ${platform}/${folder})
endfunction()

# An object file, as a failed link leaves it behind.
function(object name source)
  add_library(${name} OBJECT src/${source})
  target_compile_options(${name} PRIVATE ${ARGN})
  install(FILES $<TARGET_OBJECTS:${name}> DESTINATION ${platform}/objects RENAME ${name}${CMAKE_CXX_OUTPUT_EXTENSION})
endfunction()

if(MSVC)
  include(windows.cmake)
else()
  include(linux.cmake)
endif()
