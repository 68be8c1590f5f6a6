// Clamps negative values with where().
#include <cstdio>

#include "standin/standin.h"

int main() {
  at::TensorBase noise{{-1, 2, -3, 4}};
  std::printf("%g\n", at::where({true, false, true, false}, 0, noise).data_ptr<float>()[0]);
}
