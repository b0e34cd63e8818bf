#include <Python.h>

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ashlar_linalg._native"};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModule_Create(&definition);
}
