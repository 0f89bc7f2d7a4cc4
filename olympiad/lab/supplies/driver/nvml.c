// A mock of NVML, NVIDIA's management library, compiled against its real header. It has the calls
// that nvidia-ctk and a seat make. Every kind of handle points to a `struct device`.
#include <nvml.h>
#include <stdio.h>
#include <string.h>

#include "cards.h"

#define DEVICE(any) ((struct device *)(any).handle)
#define IS_CARD(any) (DEVICE(any)->slice == WHOLE_CARD)
#define GIVE(place, ...) return *(place) = (__VA_ARGS__), NVML_SUCCESS

static nvmlReturn_t give_handle(void *place, struct device *device) {
  if (!device) return NVML_ERROR_NOT_FOUND;
  GIVE((void **)place, device);
}

static struct device *card_at(unsigned index) {
  struct device *each = NULL;
  while ((each = next_visible(each)))
    if (each->slice == WHOLE_CARD && index-- == 0) break;
  return each;
}

static unsigned gpu_profile(const struct device *slice) {
  return compute_units(slice) == 1 ? NVML_GPU_INSTANCE_PROFILE_1_SLICE_REV2
                                   : NVML_GPU_INSTANCE_PROFILE_2_SLICE;
}

static unsigned compute_profile(const struct device *slice) {
  return compute_units(slice) == 1 ? NVML_COMPUTE_INSTANCE_PROFILE_1_SLICE
                                   : NVML_COMPUTE_INSTANCE_PROFILE_2_SLICE;
}

// The library

nvmlReturn_t nvmlInit_v2(void) { return NVML_SUCCESS; }

nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }

const char *nvmlErrorString(nvmlReturn_t code) {
  static _Thread_local char text[32];
  snprintf(text, sizeof text, "NVML error %d", code);
  return text;
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size) {
  snprintf(version, size, DRIVER_VERSION);
  return NVML_SUCCESS;
}

// Cards and slices alike

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  name_of(DEVICE(device), name, size);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned size) {
  unsigned char uuid[16];
  uuid_of(DEVICE(device), uuid);
  snprintf(text, size, "%s-00000000-0000-0000-0000-00000000%02x%02x",
           IS_CARD(device) ? "GPU" : "MIG", uuid[14], uuid[15]);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *wanted, nvmlDevice_t *device) {
  char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
  struct device *each = NULL;
  while ((each = next_visible(each))) {
    nvmlDeviceGetUUID((nvmlDevice_t){(void *)each}, uuid, sizeof uuid);
    if (strcmp(uuid, wanted) == 0) break;
  }
  return give_handle(device, each);
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned *is_slice) {
  GIVE(is_slice, !IS_CARD(device));
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
  if (IS_CARD(device) && !may_monitor()) return NVML_ERROR_NO_PERMISSION;
  uint64_t total = IS_CARD(device) ? CARD_MEMORY : SLICE_MEMORY;
  uint64_t used = IS_CARD(device) ? 0 : used_memory(DEVICE(device));
  GIVE(memory, (nvmlMemory_t){.total = total, .free = total - used, .used = used});
}

// Cards

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
  for (*count = 0; card_at(*count);) ++*count;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *card) {
  return give_handle(card, card_at(index)) ? NVML_ERROR_INVALID_ARGUMENT : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t card, unsigned *minor) {
  GIVE(minor, DEVICE(card)->card);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t card, unsigned *now, unsigned *pending) {
  GIVE(now, *pending = NVML_DEVICE_MIG_ENABLE);
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t card, unsigned *count) { GIVE(count, 7); }

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t card, unsigned index,
                                                 nvmlDevice_t *slice) {
  return give_handle(slice, visible(DEVICE(card)->card, index));
}

nvmlReturn_t nvmlDeviceGetGpuInstanceById(nvmlDevice_t card, unsigned id,
                                          nvmlGpuInstance_t *instance) {
  return give_handle(instance, visible(DEVICE(card)->card, id));
}

nvmlReturn_t nvmlDeviceGetGpuInstanceProfileInfo(nvmlDevice_t card, unsigned profile,
                                                 nvmlGpuInstanceProfileInfo_t *info) {
  GIVE(info, (nvmlGpuInstanceProfileInfo_t){.id = profile});
}

// Slices. Each is a GPU instance, with one compute instance that fills it.

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t slice, nvmlDevice_t *card) {
  return give_handle(card, visible(DEVICE(slice)->card, WHOLE_CARD));
}

nvmlReturn_t nvmlDeviceGetAttributes_v2(nvmlDevice_t slice, nvmlDeviceAttributes_t *attributes) {
  GIVE(attributes, (nvmlDeviceAttributes_t){.memorySizeMB = SLICE_MEMORY >> 20});
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t slice, unsigned *id) {
  GIVE(id, DEVICE(slice)->slice);
}

nvmlReturn_t nvmlDeviceGetComputeInstanceId(nvmlDevice_t slice, unsigned *id) { GIVE(id, 0); }

nvmlReturn_t nvmlGpuInstanceGetInfo(nvmlGpuInstance_t instance, nvmlGpuInstanceInfo_t *info) {
  GIVE(info, (nvmlGpuInstanceInfo_t){.profileId = gpu_profile(DEVICE(instance))});
}

nvmlReturn_t nvmlGpuInstanceGetComputeInstanceById(nvmlGpuInstance_t instance, unsigned id,
                                                   nvmlComputeInstance_t *compute) {
  return give_handle(compute, DEVICE(instance));
}

nvmlReturn_t nvmlGpuInstanceGetComputeInstanceProfileInfo(nvmlGpuInstance_t instance,
                                                          unsigned profile, unsigned engine,
                                                          nvmlComputeInstanceProfileInfo_t *info) {
  GIVE(info, (nvmlComputeInstanceProfileInfo_t){.id = profile});
}

nvmlReturn_t nvmlComputeInstanceGetInfo_v2(nvmlComputeInstance_t compute,
                                           nvmlComputeInstanceInfo_t *info) {
  GIVE(info, (nvmlComputeInstanceInfo_t){.profileId = compute_profile(DEVICE(compute))});
}
