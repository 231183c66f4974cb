#pragma once

// Upper quantiles: the value that is exceeded with probability `rate`.
namespace eigenwatch {

double normal_limit(double rate);
double student_limit(double rate, double freedom);
double fisher_limit(double rate, double numerator_freedom, double denominator_freedom);

}  // namespace eigenwatch
