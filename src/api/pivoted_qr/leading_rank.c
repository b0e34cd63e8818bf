#include "api/pivoted_qr/leading_rank.h"

#include "base/element.h"

/* |y R| = sigma, for a row y of norm 1. */
struct estimate {
    double complex *y;
    double sigma;
};

static double magnitude(double complex z)
{
    return cimag(z) == 0 ? fabs(creal(z)) : cabs(z);
}

static double complex phase_undone(double complex z, double size)
{
    return size > 0 ? conj(z) / size : 1;
}

/* R gains the column [w; gamma], and alpha = y w. Among the rows [s y, c], the extremes are at the
 * left singular vectors of [sigma alpha; 0 gamma]. Without its phases, that is [f g; 0 h]. */
static void extend(struct estimate *e, int64_t k, double complex alpha, double complex gamma,
                   bool largest)
{
    double alpha_size = magnitude(alpha), gamma_size = magnitude(gamma);
    double unit = fmax(e->sigma, fmax(alpha_size, gamma_size));
    double f = e->sigma / unit, g = alpha_size / unit, h = gamma_size / unit;
    double most = (sqrt((f + h) * (f + h) + g * g) + sqrt((f - h) * (f - h) + g * g)) / 2;
    double gap = ((f - h) * (f + h) + g * g) / 2,
           far = fabs(gap) + sqrt(gap * gap + g * h * (g * h));
    double tangent = far > 0 ? g * h / far : 0, cosine = 1 / sqrt(1 + tangent * tangent);
    double s = gap >= 0 ? cosine : tangent * cosine, c = gap >= 0 ? tangent * cosine : cosine;
    double complex old = (largest ? s : -c) * phase_undone(alpha, alpha_size);
    for (int64_t i = 0; i < k; i++)
        e->y[i] *= old;
    e->y[k] = (largest ? c : s) * phase_undone(gamma, gamma_size);
    e->sigma = largest ? most * unit : fmin(e->sigma, gamma_size) * (fmax(f, h) / most);
}

int64_t leading_rank(struct view r, double rcond, double complex *work)
{
    double first = r.cols ? cabs(element_get(r, 0, 0)) : 0;
    if (!(first > 0))
        return 0;
    struct estimate least = {work, first}, most = {work + r.cols, first};
    least.y[0] = most.y[0] = 1;
    for (int64_t k = 1; k < r.cols; k++) {
        double complex with_least = 0, with_most = 0, gamma = element_get(r, k, k);
        for (int64_t i = 0; i < k; i++) {
            double complex w = element_get(r, i, k);
            with_least += least.y[i] * w;
            with_most += most.y[i] * w;
        }
        extend(&least, k, with_least, gamma, false);
        extend(&most, k, with_most, gamma, true);
        if (!(least.sigma > 0 && least.sigma >= most.sigma * rcond))
            return k;
    }
    return r.cols;
}
