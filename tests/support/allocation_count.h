#pragma once

#include <cstddef>

namespace eigenwatch::test {

// How often this thread has allocated, by `new` or, as Eigen does, by malloc.
std::size_t allocation_count();

}  // namespace eigenwatch::test
