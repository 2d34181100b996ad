#define XXH_INLINE_ALL
#include "formats/shared.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "os/file.h"

typedef struct block {
    struct block *next;
    char *key; /* NULL until it is published; the note follows its zero */
    size_t size, note_size, holders, part_count;
    max_align_t data[];
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static block *published;

static block *block_of(const void *data) { return (block *)((const char *)data - offsetof(block, data)); }

void *fmi_shared_new(size_t size) {
    block *b = calloc(1, sizeof *b + size);
    if (!b) return NULL;
    b->size = size;
    b->holders = 1;
    return b->data;
}

void *fmi_shared_resize(void *data, size_t size) {
    if (!data) return fmi_shared_new(size);
    block *b = realloc(block_of(data), sizeof *b + size);
    if (!b) return NULL;
    b->size = size;
    return b->data;
}

void *fmi_shared_hold(void *data) {
    pthread_mutex_lock(&lock);
    block_of(data)->holders++;
    pthread_mutex_unlock(&lock);
    return data;
}

void *fmi_shared_bundle(void *const *parts, size_t count) {
    void **data = fmi_shared_new(count * sizeof *parts);
    if (!data) return NULL;
    block *b = block_of(data);
    for (b->size = 0; b->part_count < count; b->part_count++) {
        data[b->part_count] = fmi_shared_hold(parts[b->part_count]);
        b->size += fmi_shared_size(parts[b->part_count]);
    }
    return data;
}

bool fmi_shared_publish(void *data, const char *key, const char *note, size_t note_size) {
    block *b = block_of(data);
    const size_t key_size = strlen(key) + 1;
    b->key = malloc(key_size + note_size);
    if (!b->key) return false;
    memcpy(b->key, key, key_size);
    memcpy(b->key + key_size, note, note_size);
    b->note_size = note_size;
    pthread_mutex_lock(&lock);
    b->next = published;
    published = b;
    pthread_mutex_unlock(&lock);
    return true;
}

void *fmi_shared_find(const char *key) {
    pthread_mutex_lock(&lock);
    block *b = published;
    while (b && strcmp(b->key, key) != 0) b = b->next;
    if (b) b->holders++;
    pthread_mutex_unlock(&lock);
    return b ? b->data : NULL;
}

void *fmi_shared_hold_published(void) {
    pthread_mutex_lock(&lock);
    size_t count = 0;
    for (const block *b = published; b; b = b->next) count++;
    void **parts = fmi_shared_new(count * sizeof *parts);
    for (block *b = published; parts && b; b = b->next) {
        b->holders++;
        parts[block_of(parts)->part_count++] = b->data;
    }
    pthread_mutex_unlock(&lock);
    return parts;
}

const char *fmi_shared_note(const void *data, size_t *size) {
    const block *b = block_of(data);
    *size = b->note_size;
    return b->key + strlen(b->key) + 1;
}

size_t fmi_shared_size(const void *data) { return block_of(data)->size; }

void fmi_shared_release(void *data) {
    block *b = block_of(data);
    pthread_mutex_lock(&lock);
    const bool last = --b->holders == 0;
    if (last && b->key) {
        block **link = &published;
        while (*link != b) link = &(*link)->next;
        *link = b->next;
    }
    pthread_mutex_unlock(&lock);
    if (!last) return;
    for (size_t i = 0; i < b->part_count; i++) fmi_shared_release(((void **)data)[i]);
    free(b->key);
    free(b);
}

uint64_t fmi_file_digest(const char *path) {
    fmi_file_info about;
    FILE *file = fmi_file_stat(path, &about) == 0 && about.regular ? fopen(path, "rbe") : NULL;
    if (!file) return 0;
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    char piece[1 << 14];
    for (size_t size = sizeof piece; size == sizeof piece;) {
        size = fread(piece, 1, sizeof piece, file);
        XXH3_64bits_update(&state, piece, size);
    }
    fclose(file);
    return XXH3_64bits_digest(&state);
}
