// A mock of Cray LibSci: one function of the BLAS.
double cblas_ddot(int count, const double *x, int x_stride, const double *y, int y_stride)
{
    double sum = 0;
    for (; count > 0; count--, x += x_stride, y += y_stride)
        sum += *x * *y;
    return sum;
}
