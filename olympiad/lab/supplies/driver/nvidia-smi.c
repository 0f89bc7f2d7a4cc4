// Stands in for `nvidia-smi -L`, whatever its arguments: it lists what NVML shows this process.
#include <nvml.h>
#include <stdio.h>
#include <string.h>

static char name[NVML_DEVICE_NAME_V2_BUFFER_SIZE], uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];

static void describe(nvmlDevice_t device) {
  nvmlDeviceGetName(device, name, sizeof name);
  nvmlDeviceGetUUID(device, uuid, sizeof uuid);
}

int main(void) {
  nvmlDevice_t card, slice;
  nvmlInit();
  for (unsigned index = 0; !nvmlDeviceGetHandleByIndex(index, &card); index++) {
    describe(card);
    printf("GPU %u: %s (UUID: %s)\n", index, name, uuid);
    unsigned places, listed = 0;
    nvmlDeviceGetMaxMigDeviceCount(card, &places);
    for (unsigned place = 0; place < places; place++) {
      if (nvmlDeviceGetMigDeviceHandleByIndex(card, place, &slice)) continue;
      describe(slice);
      printf("  %-15s Device %2u: (UUID: %s)\n", strstr(name, "MIG"), listed++, uuid);
    }
  }
}
