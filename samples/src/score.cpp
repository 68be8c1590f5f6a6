// Something to put into a static library.
#include <string>

std::string score(int points) { return std::to_string(points) + " points"; }
