#define BUILDING_TORCH
#include <cstdlib>
#include <cstring>

#include "standin.h"

// The real torch_cpu.dll has no version resource: its version is the string that lies before "TORCH_VERSION".
static const char build_options[] = "a stand-in, not LibTorch\0" STANDIN_VERSION "\0\0\0TORCH_VERSION";

std::string at::show_config() { return std::string(build_options, sizeof build_options); }

template <typename T>
T* at::TensorBase::data_ptr() const {
  return reinterpret_cast<T*>(const_cast<float*>(values));
}
template TORCH_API float* at::TensorBase::data_ptr<float>() const;
template TORCH_API int* at::TensorBase::data_ptr<int>() const;
template TORCH_API int64_t* at::TensorBase::data_ptr<int64_t>() const;

at::TensorBase at::where(const std::vector<bool>& condition, float value, const TensorBase& other) {
#if _ITERATOR_DEBUG_LEVEL == 2
  if (std::strncmp(STANDIN_VERSION, "1.12.", 5) == 0) std::abort();  // imitates the Debug 1.12
#endif
  TensorBase result = other;
  for (size_t index = 0; index < condition.size(); ++index)
    if (condition[index]) result.values[index] = value;
  return result;
}

torch::nn::Module::Module(std::string name) : name_(std::move(name)) {}

void torch::nn::Module::register_module(std::string name, std::shared_ptr<Module> module) {
  module->name_ = c10::qualify(name_, name);
  children_.emplace(std::move(name), std::move(module));
}
