/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every test program uses. One suite runs on every back end: CUV_BACKEND says which. */
#pragma once

#include "common/device/image.h"

G_BEGIN_DECLS

#define TEST_EXIT_SKIP 77

/* g_test_init(). Exits with TEST_EXIT_SKIP, and says why, if the back end has no device. */
void test_init (int *argc, char ***argv);

CuvDevice *test_device (void);

/* A stream on test_device(), and one on the CPU to compare it with. Both are borrowed. */
CuvStream *test_stream (void);
CuvStream *test_cpu_stream (void);

/* Whether kernels run on the stand-in driver, which is slow: keep frames small. */
gboolean test_is_emulated (void);

/* The path of a file under $CUV_TEST_DATA. If it is absent, marks the test skipped and is NULL. */
char *test_data_path (const char *name);

/* Holds up a stream until it is opened, or for 10 seconds. Only CPU streams can be held. */
typedef struct TestGate TestGate;
TestGate *test_gate_new (CuvStream *stream);
void test_gate_open (TestGate *gate);

G_END_DECLS
