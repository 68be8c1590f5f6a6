// A stand-in for LibTorch. It is NOT LibTorch: it borrows a few names, and passes the same kinds of objects.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#if !defined(_WIN32)
#define C10_API
#define TORCH_API
#elif defined(BUILDING_C10)
#define C10_API __declspec(dllexport)
#define TORCH_API
#elif defined(BUILDING_TORCH)
#define C10_API __declspec(dllimport)
#define TORCH_API __declspec(dllexport)
#else
#define C10_API __declspec(dllimport)
#define TORCH_API __declspec(dllimport)
#endif

namespace c10 {
C10_API std::string qualify(const std::string& owner, const std::string& name);
}

namespace at {
class TensorBase {
 public:
  // As in LibTorch, only the element types' instances exist.
  template <typename T>
  TORCH_API T* data_ptr() const;

  float values[4];
};

TORCH_API TensorBase where(const std::vector<bool>& condition, float value, const TensorBase& other);
TORCH_API std::string show_config();
}  // namespace at

namespace torch::nn {
class Module {
 public:
  TORCH_API explicit Module(std::string name);
  TORCH_API void register_module(std::string name, std::shared_ptr<Module> module);

  const std::string& name() const { return name_; }
  const Module& child(const std::string& name) const { return *children_.at(name); }

 private:
  std::string name_;
  std::unordered_map<std::string, std::shared_ptr<Module>> children_;
};
}  // namespace torch::nn
