// Registers a layer, as every torch::nn::Module does.
#include <cstdio>
#include <mutex>

#include "standin/standin.h"

int main() {
  std::mutex board;
  std::lock_guard<std::mutex> turn(board);
  torch::nn::Module net("a network that plays chess");
  net.register_module("the first hidden layer", std::make_shared<torch::nn::Module>("Linear"));
  if (net.child("the first hidden layer").name() != c10::qualify(net.name(), "the first hidden layer")) return 1;
  std::puts("checkmate");
}
