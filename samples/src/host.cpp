// Loads the plug-in that its argument names, as a game engine or a C# program does.
#include <windows.h>

#include <cstdio>

int main(int count, char** arguments) {
  HMODULE plug_in = count > 1 ? LoadLibraryA(arguments[1]) : nullptr;
  if (!plug_in) {
    std::printf("LoadLibrary failed with %lu\n", GetLastError());
    return 1;
  }
  auto best_move = reinterpret_cast<int (*)()>(GetProcAddress(plug_in, "best_move"));
  if (best_move() != 1) return 1;
  std::puts("checkmate");
}
