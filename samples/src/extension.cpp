// The outline of a Python extension. With ELEMENT as float* or, on Windows, long, it compiles and cannot run.
#include "standin/standin.h"

extern "C" void* PyModule_Create2(void*, int);

extern "C" void* PyInit_extension() { return PyModule_Create2(nullptr, 0); }

void* first_row(const at::TensorBase& tensor) { return tensor.data_ptr<ELEMENT>(); }
