/* A LAPACK program. It is linked with the drop-in and no other LAPACK. */
void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info);

int main(void)
{
    double a[] = {4, 2, 2, 10};
    int n = 2, info = -1;
    dpotrf_("L", &n, a, &n, &info);
    return !(info == 0 && a[0] == 2 && a[1] == 1 && a[3] == 3);
}
