#include "tools/ashlar/matrices/numbers.h"

#include "tools/ashlar/matrices/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Fortran drops the exponent's letter before three digits. */
bool parse_real(const char *text, double *value)
{
    char *end = NULL, respelled[256];
    *value = strtod(text, &end);
    if (end == text || *end == '\0')
        return end > text;
    const bool has_letter = *end == 'd' || *end == 'D';
    if (!has_letter && !(strchr("+-", *end) && strlen(end) == 4 && strchr(text, '.')))
        return false;
    const int length =
        snprintf(respelled, sizeof respelled, "%.*se%s", (int)(end - text), text, end + has_letter);
    *value = strtod(respelled, &end);
    return end == respelled + length;
}

bool parse_complex(const char *text, double complex *value)
{
    const bool is_enclosed = *text == '(';
    char *end = NULL;
    text += is_enclosed;
    double re = 0, im = strtod(text, &end);
    const char *sign = end + strspn(end, " ");
    if (end > text && (*sign == '+' || *sign == '-')) {
        re = im;
        text = sign + 1;
        im = *sign == '+' ? strtod(text, &end) : -strtod(text, &end);
    }
    *value = make_complex(re, im);
    if (end == text || (*end != 'i' && *end != 'j'))
        return false;
    end += strncmp(end, "im", 2) == 0 ? 2 : 1;
    return strcmp(end, is_enclosed ? ")" : "") == 0;
}
