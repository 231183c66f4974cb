#include "core/linalg/distributions.h"

#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace eigenwatch {
namespace {

namespace math = boost::math;
using InDouble = math::policies::policy<math::policies::promote_double<false>>;

}  // namespace

double normal_limit(double rate) {
  return quantile(complement(math::normal_distribution<double, InDouble>(), rate));
}

double student_limit(double rate, double freedom) {
  return quantile(complement(math::students_t_distribution<double, InDouble>(freedom), rate));
}

double fisher_limit(double rate, double numerator_freedom, double denominator_freedom) {
  return quantile(complement(
      math::fisher_f_distribution<double, InDouble>(numerator_freedom, denominator_freedom), rate));
}

}  // namespace eigenwatch
