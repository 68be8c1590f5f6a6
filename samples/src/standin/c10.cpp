#define BUILDING_C10
#include "standin.h"

std::string c10::qualify(const std::string& owner, const std::string& name) { return owner + "." + name; }
