// A mock of the CUDA driver's library, with the calls that the probe of `olympiad check` makes.
//
// It runs no PTX. It reads the two constants of the probe's one kernel from its text, and works
// out on the CPU what that kernel should give. So it shows which slice a process has and how much
// of its memory is taken, and nothing about computing.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cards.h"

enum { OK, INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE = 100, INVALID_CONTEXT = 201, INVALID_PTX = 218 };

static struct device *slice;
static _Thread_local void *context;
static uint32_t times, plus, steps;

// As with the real driver, a process has only the first of the slices that it may use.
int cuInit(unsigned flags) {
  const char *allowed = getenv("CUDA_VISIBLE_DEVICES");
  if (allowed && !*allowed) return NO_DEVICE;
  for (slice = NULL; (slice = next_visible(slice));)
    if (slice->slice != WHOLE_CARD) return OK;
  return NO_DEVICE;
}

int cuDeviceGetCount(int *count) { return *count = slice != NULL, OK; }

int cuDeviceGet(int *device, int index) { return *device = 0, slice && !index ? OK : INVALID_VALUE; }

int cuDeviceGetName(char *name, int size, int device) { return name_of(slice, name, size), OK; }

int cuDeviceGetUuid_v2(unsigned char *uuid, int device) { return uuid_of(slice, uuid), OK; }

int cuDeviceTotalMem_v2(size_t *size, int device) { return *size = SLICE_MEMORY, OK; }

int cuDevicePrimaryCtxRetain(void **primary, int device) { return *primary = slice, OK; }

int cuCtxSetCurrent(void *current) { return context = current, OK; }

int cuCtxSynchronize(void) { return context ? OK : INVALID_CONTEXT; }

// The address is the descriptor that holds the memory.
int cuMemAlloc_v2(uint64_t *address, size_t size) {
  if (!context || !size) return context ? INVALID_VALUE : INVALID_CONTEXT;
  int held = take_memory(slice, size);
  return *address = held, held < 0 ? OUT_OF_MEMORY : OK;
}

int cuMemFree_v2(uint64_t address) { return close(address) ? INVALID_VALUE : OK; }

int cuModuleLoadData(void **module, const char *ptx) {
  const char *step = strstr(ptx, "%x, %x, ");
  return step && sscanf(step, "%%x, %%x, %u, %u;", &times, &plus) == 2 ? OK : INVALID_PTX;
}

int cuModuleGetFunction(void **function, void *module, const char *name) { return OK; }

int cuLaunchKernel(void *function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared,
                   void *stream, void **parameters, void **extra) {
  steps = *(uint32_t *)parameters[1];
  return cuCtxSynchronize();
}

int cuMemcpyDtoH_v2(uint32_t *results, uint64_t address, size_t size) {
  uint32_t factor = 1, offset = 0;
  for (uint32_t step = 0; step < steps; step++) factor *= times, offset = offset * times + plus;
  for (uint32_t thread = 0; thread < size / sizeof *results; thread++)
    results[thread] = thread * factor + offset;
  return cuCtxSynchronize();
}
