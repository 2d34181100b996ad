/* Heaps and sorted runs of keys. A node of a heap has four children, which share a cache line. */
#include <string.h>

#include "world/event_queue.h"

enum { WAYS = FMI_KEY_WAYS, SHORT_RUN = 12 };

FMI_INLINE bool before(fmi_event_key a, fmi_event_key b) {
    return ((unsigned __int128)a.high << 64 | a.low) < ((unsigned __int128)b.high << 64 | b.low);
}

void fmi_keys_push(fmi_event_key *heap, uint32_t size, fmi_event_key key) {
    uint32_t hole = size;
    for (uint32_t parent; hole && before(key, heap[parent = (hole - 1) / WAYS]); hole = parent) {
        heap[hole] = heap[parent];
    }
    heap[hole] = key;
}

/* The last key most likely belongs at the bottom, so the hole goes all the way down, with no branch to guess. */
void fmi_keys_pop(fmi_event_key *heap, uint32_t size) {
    const uint32_t last = size - 1;
    size_t hole = 0;
    uint64_t first = 1;
    for (; first + WAYS <= last; first = WAYS * (uint64_t)hole + 1) {
        const fmi_event_key *children = heap + first;
        const uint64_t next = WAYS * first + 1 < last ? WAYS * first + 1 : 0;
        for (uint64_t i = 0; i < WAYS; i++) __builtin_prefetch(heap + next + WAYS * i);
        const size_t left = before(children[1], children[0]), right = 2 + before(children[3], children[2]);
        const size_t least = left + ((right - left) & -(size_t)before(children[right], children[left]));
        heap[hole] = children[least];
        hole = first + least;
    }
    if (first < last) {
        size_t least = first;
        while (++first < last) least = before(heap[first], heap[least]) ? first : least;
        heap[hole] = heap[least];
        hole = least;
    }
    fmi_keys_push(heap, (uint32_t)hole, heap[last]);
}

static void insert_each(fmi_event_key *keys, uint64_t count) {
    for (uint64_t i = 1; i < count; i++) {
        const fmi_event_key key = keys[i];
        uint64_t place = i;
        for (; place && before(key, keys[place - 1]); place--) keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

void fmi_keys_sort(fmi_event_key *keys, uint64_t count, fmi_event_key *spare) {
    if (count <= SHORT_RUN) {
        insert_each(keys, count);
        return;
    }
    const uint64_t half = count / 2;
    fmi_keys_sort(keys, half, spare);
    fmi_keys_sort(keys + half, count - half, spare);
    if (!before(keys[half], keys[half - 1])) return;
    memcpy(spare, keys, half * sizeof *keys);
    const fmi_event_key *left = spare, *right = keys + half;
    fmi_event_key *to = keys;
    while (left < spare + half && right < keys + count) {
        const bool from_right = before(*right, *left);
        *to++ = *(from_right ? right : left);
        right += from_right;
        left += !from_right;
    }
    memcpy(to, left, (size_t)(spare + half - left) * sizeof *left);
}
