#pragma once

// Sorts the values on the way.
double stats_median(double *values, int count);
