// The lab's simulated A100-80GB cards, each cut into three 2g.20gb slices and one 1g.20gb.
//
// As with NVIDIA's driver, a process sees the cards and slices whose device nodes it has: card N is
// /dev/nvidiaN, and each slice has two nodes in /dev/nvidia-caps. machine/slices.sh makes them.
// LAB_DEV names another folder to use in place of /dev.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { MOST_CARDS = 128, SLICES = 4, WHOLE_CARD = -1 };
#define CARD_MEMORY ((uint64_t)81920 << 20)
#define SLICE_MEMORY ((uint64_t)19968 << 20)

struct device {
  int card;  // The N of /dev/nvidiaN. No two cards in the lab have the same.
  int slice; // Its place on the card, or WHOLE_CARD.
};

// The device, if this process has its nodes. The same device always has the same address.
struct device *visible(int card, int slice);
// The first visible device after that one, or after NULL the first of all. Slices follow their card.
struct device *next_visible(const struct device *after);
// Whether this process may read a whole card's figures, as only the host's may.
bool may_monitor(void);

int compute_units(const struct device *slice);
void name_of(const struct device *device, char *name, size_t size);
void uuid_of(const struct device *device, unsigned char uuid[16]);

// Take memory of a slice until the returned descriptor is closed. Return -1 if there is no room.
int take_memory(const struct device *slice, uint64_t size);
uint64_t used_memory(const struct device *slice);

#pragma GCC visibility pop
