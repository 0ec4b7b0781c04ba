/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Modules, launches and graphs. Each .cu file has a CPU twin, a library in our own folder, which
 * is recognised by its copy of the fatbin. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "common/device/kernel.h"
#include "tests/support/standin/driver/internal.h"
#include "tests/support/standin/module.h"

#define FATBIN_MAGIC 0xba55ed50
#define MAX_ARGS_SIZE 4096

typedef struct {
  guint32 magic;
  guint16 version, header_size;
  guint64 size;
} FatbinHeader;

struct CUmod_st {
  CUcontext context;
  void *twin;
  GData *functions; /* by name */
};

struct CUfunc_st {
  CUcontext context;
  const StandinKernel *kernel;
  Resources resources;
  gint max_shared_bytes; /* dynamic */
};

typedef struct {
  CUfunction function;
  StandinShape shape;
  _Alignas(64) guint8 args[];
} Launch;

/* Nodes are added after those that they depend on, so they can run in that order. */
struct CUgraph_st {
  GPtrArray *launches; /* of GBytes */
};

struct CUgraphExec_st {
  struct CUgraph_st graph;
};

static gboolean
is_twin (void *library, const FatbinHeader *fatbin)
{
  const CuvModule *const *module = dlsym (library, "standin_module");

  return memcmp ((*module)->fatbin, fatbin, sizeof *fatbin) == 0 &&
      memcmp ((*module)->fatbin, fatbin, fatbin->header_size + fatbin->size) == 0;
}

static void *
find_twin (const FatbinHeader *fatbin)
{
  Dl_info self;
  g_autofree char *folder = dladdr (find_twin, &self) ? g_path_get_dirname (self.dli_fname) : NULL;
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  for (const char *name; (name = g_dir_read_name (dir));) {
    if (!g_pattern_match_simple ("twin-*.so", name))
      continue;

    g_autofree char *path = g_build_filename (folder, name, NULL);
    void *library = dlopen (path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
      g_printerr ("stand-in driver: %s\n", dlerror ());
    else if (is_twin (library, fatbin))
      return library;
  }
  return NULL;
}

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  const FatbinHeader *fatbin = image;

  ENTER_CONTEXT ();
  REQUIRE (fatbin->magic == FATBIN_MAGIC, CUDA_ERROR_INVALID_IMAGE);

  void *up_to_date_twin = find_twin (fatbin);
  REQUIRE (up_to_date_twin, CUDA_ERROR_INVALID_IMAGE);
  sync_device (current_context ()->device);
  *module = g_new (struct CUmod_st, 1);
  **module = (struct CUmod_st){ current_context (), up_to_date_twin };
  return CUDA_SUCCESS;
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&lock);
  g_autofree char *symbol = g_strconcat ("standin_kernel_", name, NULL);
  const StandinKernel *kernel = dlsym (module->twin, symbol);

  ENTER_CONTEXT ();
  REQUIRE (module->context == current_context (), CUDA_ERROR_INVALID_HANDLE);
  if (!kernel)
    return CUDA_ERROR_NOT_FOUND;

  if (!(*function = g_datalist_get_data (&module->functions, name))) {
    Resources needs;

    TRY (find_resources (name, &needs));
    *function = g_new (struct CUfunc_st, 1);
    **function = (struct CUfunc_st){ module->context, kernel, needs,
      DEFAULT_SHARED_BYTES - needs.shared_bytes };
    g_datalist_set_data (&module->functions, name, *function);
  }
  return CUDA_SUCCESS;
}

CUresult
cuFuncGetAttribute (int *value, int attribute, CUfunction function)
{
  ENTER_CONTEXT ();
  REQUIRE (attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CUDA_ERROR_INVALID_VALUE);
  *value = function->resources.shared_bytes;
  return CUDA_SUCCESS;
}

CUresult
cuFuncSetAttribute (CUfunction function, int attribute, int value)
{
  ENTER_CONTEXT ();
  REQUIRE (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_INVALID_VALUE);
  REQUIRE (function->resources.shared_bytes + value <= model ()->shared_per_block,
      CUDA_ERROR_INVALID_VALUE);
  g_atomic_int_set (&function->max_shared_bytes, value);
  return CUDA_SUCCESS;
}

static CUresult
check_launch (const CudaKernelNode *node)
{
  CUfunction function = node->function;
  const guint *grid = node->grid, *block = node->block;
  guint64 threads = (guint64) block[0] * block[1] * block[2];

  REQUIRE (function && function->context == current_context (), CUDA_ERROR_INVALID_HANDLE);

  const StandinKernel *kernel = function->kernel;
  REQUIRE (grid[0] > 0 && grid[1] > 0 && grid[2] > 0 && threads > 0, CUDA_ERROR_INVALID_VALUE);
  REQUIRE (grid[0] <= G_MAXINT && grid[1] <= 65535 && grid[2] <= 65535, CUDA_ERROR_INVALID_VALUE);
  REQUIRE (threads <= MIN (kernel->max_threads, 1024) && block[2] <= 64, CUDA_ERROR_INVALID_VALUE);
  REQUIRE (node->shared_bytes <= (guint) g_atomic_int_get (&function->max_shared_bytes),
      CUDA_ERROR_INVALID_VALUE);
  REQUIRE (block_registers (&function->resources, (int) threads) <= model ()->registers_per_block,
      CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  REQUIRE (kernel->args_size <= MAX_ARGS_SIZE && !node->extra, CUDA_ERROR_INVALID_VALUE);

  /* On the CPU every pointer works, so look among the arguments for those that would not. */
  for (gsize at = 0; at + sizeof (CUdeviceptr) <= kernel->args_size; at += sizeof (CUdeviceptr)) {
    CUdeviceptr argument;

    memcpy (&argument, (const guint8 *) node->params[0] + at, sizeof argument);
    REQUIRE (!is_out_of_reach (argument), CUDA_ERROR_ILLEGAL_ADDRESS);
  }
  return CUDA_SUCCESS;
}

/* A Launch, which graphs and streams can share. */
static GBytes *
new_launch (const CudaKernelNode *node)
{
  gsize args_size = node->function->kernel->args_size;
  Launch *launch = NULL;

  if (posix_memalign ((void **) &launch, _Alignof(Launch), sizeof (Launch) + args_size) != 0)
    g_error ("out of memory");
  launch->function = node->function;
  launch->shape.shared_bytes = node->shared_bytes;
  memcpy (launch->shape.grid, node->grid, sizeof node->grid);
  memcpy (launch->shape.block, node->block, sizeof node->block);
  memcpy (launch->args, node->params[0], args_size);
  return g_bytes_new_with_free_func (launch, sizeof (Launch) + args_size, free, launch);
}

static void
run_launch (gpointer data)
{
  g_autoptr (GBytes) bytes = data;
  const Launch *launch = g_bytes_get_data (bytes, NULL);

  launch->function->kernel->run (&launch->shape, launch->args);
  count (STANDIN_KERNELS_DONE, 1);
}

CUresult
cuLaunchKernel (CUfunction function, guint grid_x, guint grid_y, guint grid_z, guint block_x,
    guint block_y, guint block_z, guint shared_bytes, CUstream stream, void **params, void **extra)
{
  CudaKernelNode node = { function, { grid_x, grid_y, grid_z }, { block_x, block_y, block_z },
    shared_bytes, params, extra };

  ENTER_STREAM (stream);
  TRY (check_launch (&node));
  enqueue (stream, run_launch, new_launch (&node));
  return CUDA_SUCCESS;
}

CUresult
cuGraphCreate (CUgraph *graph, guint flags)
{
  ENTER_CONTEXT ();
  count_live (1);
  *graph = g_new (struct CUgraph_st, 1);
  (*graph)->launches = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  return CUDA_SUCCESS;
}

CUresult
cuGraphAddKernelNode (CUgraphNode *added, CUgraph graph, const CUgraphNode *dependencies,
    gsize n_dependencies, const CudaKernelNode *node)
{
  ENTER_CONTEXT ();
  TRY (check_launch (node));
  for (gsize i = 0; i < n_dependencies; i++)
    REQUIRE (g_ptr_array_find (graph->launches, dependencies[i], NULL), CUDA_ERROR_INVALID_VALUE);

  *added = (CUgraphNode) new_launch (node);
  g_ptr_array_add (graph->launches, *added);
  return CUDA_SUCCESS;
}

CUresult
cuGraphInstantiate (CUgraphExec *exec, CUgraph graph, CUgraphNode *failed, char *log, gsize size)
{
  ENTER_CONTEXT ();
  count (STANDIN_ALLOCATIONS, 1);
  count_live (1);
  *exec = g_new (struct CUgraphExec_st, 1);
  (*exec)->graph.launches = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  for (guint i = 0; i < graph->launches->len; i++)
    g_ptr_array_add ((*exec)->graph.launches, g_bytes_ref (graph->launches->pdata[i]));
  return CUDA_SUCCESS;
}

CUresult
cuGraphLaunch (CUgraphExec exec, CUstream stream)
{
  ENTER_STREAM (stream);
  for (guint i = 0; i < exec->graph.launches->len; i++) {
    GBytes *bytes = exec->graph.launches->pdata[i];
    const Launch *launch = g_bytes_get_data (bytes, NULL);

    REQUIRE (launch->function->context == current_context (), CUDA_ERROR_INVALID_HANDLE);
    enqueue (stream, run_launch, g_bytes_ref (bytes));
  }
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecDestroy (CUgraphExec exec)
{
  ENTER_CONTEXT ();
  g_ptr_array_unref (exec->graph.launches);
  g_free (exec);
  count_live (-1);
  return CUDA_SUCCESS;
}

CUresult
cuGraphDestroy (CUgraph graph)
{
  ENTER_CONTEXT ();
  g_ptr_array_unref (graph->launches);
  g_free (graph);
  count_live (-1);
  return CUDA_SUCCESS;
}
