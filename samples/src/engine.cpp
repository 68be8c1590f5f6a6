// A plug-in: a C interface for its host, and LibTorch's C++ inside.
#include "standin/standin.h"

extern "C" __declspec(dllexport) int best_move() {
  torch::nn::Module net("a network that plays chess");
  net.register_module("the first hidden layer", std::make_shared<torch::nn::Module>("Linear"));
  return net.child("the first hidden layer").name() == c10::qualify(net.name(), "the first hidden layer");
}
