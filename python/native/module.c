/* ashlar_linalg._native. _native.pyi says what its functions do. */
#include "passes.h"
#include "routines.h"
#include "watch.h"

static PyObject *traits(PyObject *module, PyObject *array)
{
    (void)module;
    struct operand operand;
    if (!operand_open(&operand, array, 2))
        return NULL;
    operand_close(&operand);
    return PyLong_FromLong(operand.traits);
}

static PyObject *extent(PyObject *module, PyObject *array)
{
    (void)module;
    struct operand operand;
    if (!operand_open(&operand, array, 0))
        return NULL;
    operand_close(&operand);
    return Py_BuildValue("KK", (unsigned long long)operand.begin, (unsigned long long)operand.end);
}

static PyObject *get_threads(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    int64_t threads;
    ashlar_status status = ashlar_get_option(contexts[PLAIN], ASHLAR_OPTION_NUM_THREADS, &threads);
    return status ? raise_status(status) : PyLong_FromLongLong(threads);
}

/* threadpoolctl ends a limit by setting the number that it read. Ashlar's own choice is given back
 * to it, so that it goes on following the CPUs that the process may use. */
static PyObject *set_threads(PyObject *module, PyObject *number)
{
    (void)module;
    int64_t wanted = PyLong_AsLongLong(number), automatic;
    if (wanted == -1 && PyErr_Occurred())
        return NULL;
    const ashlar_option option = ASHLAR_OPTION_NUM_THREADS;
    for (int i = 0; i < CONTEXTS; i++) {
        ashlar_status status;
        if ((status = ashlar_set_option(contexts[i], option, ASHLAR_AUTO)) ||
            (status = ashlar_get_option(contexts[i], option, &automatic)) ||
            (wanted != automatic && (status = ashlar_set_option(contexts[i], option, wanted))))
            return raise_status(status);
    }
    Py_RETURN_NONE;
}

static PyObject *release(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    PyThreadState *thread = PyEval_SaveThread();
    for (int i = 0; i < CONTEXTS; i++)
        ashlar_context_release(contexts[i]);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"traits", traits, METH_O, NULL},
                                {"extent", extent, METH_O, NULL},
                                {"get_threads", get_threads, METH_NOARGS, NULL},
                                {"set_threads", set_threads, METH_O, NULL},
                                {"release", release, METH_NOARGS, NULL},
                                {NULL, NULL, 0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ashlar_linalg._native",
                                 .m_size = -1, .m_methods = methods};

static PyObject *imported(const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

static bool fill(PyObject *module)
{
    return !(PyModule_AddFunctions(module, routine_methods) ||
             PyModule_AddIntMacro(module, BY_ROWS) || PyModule_AddIntMacro(module, BY_COLUMNS) ||
             PyModule_AddIntMacro(module, WRITABLE) || PyModule_AddIntMacro(module, IS_LOWER) ||
             PyModule_AddIntMacro(module, IS_UPPER) ||
             PyModule_AddStringConstant(module, "version", ashlar_version()));
}

PyMODINIT_FUNC PyInit__native(void);

/* The references last as long as the process. */
PyMODINIT_FUNC PyInit__native(void)
{
    PyObject *ndarray = imported("numpy", "ndarray");
    PyObject *reporter = ndarray ? imported("ashlar_linalg._progress", "reporter") : NULL;
    if (!reporter)
        return NULL;
    operand_set_host_type(ndarray);
    ashlar_status status = watch_start(reporter);
    if (status)
        return raise_status(status);
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill(module))
        Py_CLEAR(module);
    return module;
}
