// A slice's memory is kept as locks on ranges of its device node. So all the processes of a
// container share one account, and what a process took is free again however it ends.
#define _GNU_SOURCE
#include "cards.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MONITOR_CAP = 2, FIRST_SLICE_CAP = 3 };
static const char CARD[] = "nvidia", CAP[] = "nvidia-caps/nvidia-cap";

static int open_node(const char *kind, int number) {
  char path[PATH_MAX];
  const char *folder = getenv("LAB_DEV");
  snprintf(path, sizeof path, "%s/%s%d", folder ? folder : "/dev", kind, number);
  return open(path, O_RDWR | O_CLOEXEC);
}

static bool has_node(const char *kind, int number) {
  int node = open_node(kind, number);
  return node >= 0 && close(node) == 0;
}

// The node of the slice's GPU instance. That of its compute instance is the next.
static int cap_of(int card, int slice) { return FIRST_SLICE_CAP + 2 * (card * SLICES + slice); }

struct device *visible(int card, int slice) {
  static struct device devices[MOST_CARDS][1 + SLICES];
  if (slice < WHOLE_CARD || slice >= SLICES || !has_node(CARD, card)) return NULL;
  int cap = cap_of(card, slice);
  if (slice != WHOLE_CARD && !(has_node(CAP, cap) && has_node(CAP, cap + 1))) return NULL;
  devices[card][1 + slice] = (struct device){card, slice};
  return &devices[card][1 + slice];
}

struct device *next_visible(const struct device *after) {
  struct device *found;
  int slice = after ? after->slice + 1 : WHOLE_CARD;
  for (int card = after ? after->card : 0; card < MOST_CARDS; card++, slice = WHOLE_CARD)
    for (; slice < SLICES; slice++)
      if ((found = visible(card, slice))) return found;
  return NULL;
}

bool may_monitor(void) { return has_node(CAP, MONITOR_CAP); }

int compute_units(const struct device *slice) { return slice->slice == SLICES - 1 ? 1 : 2; }

void name_of(const struct device *device, char *name, size_t size) {
  const char *card = "Simulated A100-SXM4-80GB";
  if (device->slice == WHOLE_CARD)
    snprintf(name, size, "%s", card);
  else
    snprintf(name, size, "%s MIG %dg.20gb", card, compute_units(device));
}

void uuid_of(const struct device *device, unsigned char uuid[16]) {
  memset(uuid, 0, 16);
  uuid[14] = device->card;
  uuid[15] = 1 + device->slice;
}

// Some lock within that range, or one of the type F_UNLCK.
static struct flock lock_within(int node, off_t start, off_t end) {
  struct flock range = {.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
  if (start >= end || fcntl(node, F_OFD_GETLK, &range)) range.l_type = F_UNLCK;
  return range;
}

static uint64_t locked(int node, off_t start, off_t end) {
  struct flock one = lock_within(node, start, end);
  if (one.l_type == F_UNLCK) return 0;
  return locked(node, start, one.l_start) + one.l_len + locked(node, one.l_start + one.l_len, end);
}

int take_memory(const struct device *slice, uint64_t size) {
  int node = open_node(CAP, cap_of(slice->card, slice->slice));
  if (node < 0) return -1;
  for (uint64_t start = 0; size <= SLICE_MEMORY - start;) {
    struct flock wanted = {.l_type = F_WRLCK, .l_start = start, .l_len = size};
    if (fcntl(node, F_OFD_SETLK, &wanted) == 0) return node;
    struct flock taken = lock_within(node, start, start + size);
    if (taken.l_type == F_UNLCK) break;
    start = taken.l_start + taken.l_len;
  }
  close(node);
  return -1;
}

uint64_t used_memory(const struct device *slice) {
  int node = open_node(CAP, cap_of(slice->card, slice->slice));
  uint64_t used = locked(node, 0, SLICE_MEMORY);
  close(node);
  return used;
}
