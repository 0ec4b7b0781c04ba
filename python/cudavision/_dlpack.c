/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes and reads DLPack capsules. It is C because a consumer may call a tensor's deleter from any
 * thread, and while an exception is pending, which a ctypes callback does not survive. */
#define Py_LIMITED_API 0x03080000
#include <Python.h>

#define MAX_DIMENSIONS 4

/* DLTensor, DLManagedTensor and DLManagedTensorVersioned. */
typedef struct {
  void *data;
  int32_t device_type, device_id;
  int32_t ndim;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} Tensor;

typedef struct Managed {
  Tensor tensor;
  void *owner;
  void (*deleter) (struct Managed *self);
} Managed;

typedef struct {
  uint32_t major, minor;
  void *owner, *deleter;
  uint64_t flags;
  Tensor tensor;
} Versioned;

typedef struct {
  Managed managed;
  int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
} Export;

static void
delete_export (Managed *managed)
{
  if (Py_IsInitialized ()) {
    PyGILState_STATE state = PyGILState_Ensure ();

    Py_DecRef (managed->owner);
    PyGILState_Release (state);
  }
  free (managed);
}

/* A consumer renames the capsule when it takes the tensor. */
static void
delete_unless_taken (PyObject *capsule)
{
  if (PyCapsule_IsValid (capsule, "dltensor"))
    delete_export (PyCapsule_GetPointer (capsule, "dltensor"));
}

static PyObject *
export_tensor (PyObject *module, PyObject *args)
{
  PyObject *owner, *shape, *strides;
  unsigned long long address;
  Tensor t = { .lanes = 1 };
  long long n[MAX_DIMENSIONS] = { 0 }, step[MAX_DIMENSIONS] = { 0 };

  if (!PyArg_ParseTuple (args, "OK(ii)(bb)OO", &owner, &address, &t.device_type, &t.device_id,
          &t.code, &t.bits, &shape, &strides) ||
      !PyArg_ParseTuple (shape, "LL|LL", &n[0], &n[1], &n[2], &n[3]) ||
      !PyArg_ParseTuple (strides, "LL|LL", &step[0], &step[1], &step[2], &step[3]))
    return NULL;

  Export *export = malloc (sizeof *export);
  if (!export)
    return PyErr_NoMemory ();

  t.data = (void *) (uintptr_t) address;
  t.ndim = (int32_t) PyTuple_Size (shape);
  t.shape = export->shape;
  t.strides = export->strides;
  *export = (Export){ { t, owner, delete_export }, { n[0], n[1], n[2], n[3] },
    { step[0], step[1], step[2], step[3] } };
  Py_IncRef (owner);

  PyObject *capsule = PyCapsule_New (export, "dltensor", delete_unless_taken);
  if (!capsule)
    delete_export (&export->managed);
  return capsule;
}

/* Empty for NULL, which as strides means row-major with no gaps. */
static PyObject *
new_tuple (const int64_t *values, int32_t count)
{
  PyObject *tuple = PyTuple_New (values ? count : 0);

  for (int32_t i = 0; tuple && values && i < count; i++) {
    PyObject *value = PyLong_FromLongLong (values[i]);

    if (!value || PyTuple_SetItem (tuple, i, value) != 0)
      Py_CLEAR (tuple);
  }
  return tuple;
}

/* Leaves the tensor in the capsule, which therefore keeps it alive. */
static PyObject *
describe_tensor (PyObject *module, PyObject *capsule)
{
  const Tensor *t;

  if (PyCapsule_IsValid (capsule, "dltensor_versioned")) {
    const Versioned *versioned = PyCapsule_GetPointer (capsule, "dltensor_versioned");

    if (versioned->major != 1)
      return PyErr_Format (PyExc_BufferError, "DLPack %u is not supported", versioned->major);
    t = &versioned->tensor;
  } else if (!(t = PyCapsule_GetPointer (capsule, "dltensor"))) {
    return NULL;
  }

  return Py_BuildValue ("K(ii)NN", (unsigned long long) (uintptr_t) t->data + t->byte_offset,
      t->code, t->bits * t->lanes, new_tuple (t->shape, t->ndim), new_tuple (t->strides, t->ndim));
}

PyMODINIT_FUNC PyInit__dlpack (void);

PyMODINIT_FUNC
PyInit__dlpack (void)
{
  static PyMethodDef methods[] = {
    { "export", export_tensor, METH_VARARGS, "A capsule that keeps its owner alive." },
    { "describe", describe_tensor, METH_O, "A capsule's address, type, shape and strides." },
    { NULL },
  };
  static PyModuleDef module = { PyModuleDef_HEAD_INIT, "_dlpack", NULL, 0, methods };

  return PyModule_Create (&module);
}
