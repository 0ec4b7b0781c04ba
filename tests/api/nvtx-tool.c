/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stands in for Nsight: NVTX loads it, and it prints each range as "[name]". */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int
push (const char *name)
{
  printf ("[%s", name);
  return 0;
}

static int
pop (void)
{
  printf ("]");
  return 0;
}

__attribute__ ((visibility ("default"))) int InitializeInjectionNvtx2 (
    NvtxGetExportTableFunc_t get_table);

int
InitializeInjectionNvtx2 (NvtxGetExportTableFunc_t get_table)
{
  const NvtxExportTableCallbacks *callbacks = get_table (NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table;
  unsigned size;

  if (!callbacks->GetModuleFunctionTable (NVTX_CB_MODULE_CORE, &table, &size))
    return 0;
  *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer) push;
  *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer) pop;
  return 1;
}
