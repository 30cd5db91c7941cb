#include "navigation/navigation_cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "math/hash.h"
#include "mechanics/stock.h"
#include "navigation/links.h"
#include "simulation/simulation.h"

#define EXTENSION ".navigation"
#define FILE_BYTES_MAX (512 * MEBIBYTE)

enum {
    FORMAT = 1, // goes up with any change to what is built
    UNUSED_KEPT = 4,
    FILES_KEPT = 32,
    NICENESS = 10,
};

typedef struct Shelved {
    struct Shelved *next; // the most lately used is first
    uint64_t key;
    uint32_t users;
    Navigation *navigation;
} Shelved;

static pthread_mutex_t shelf_lock = PTHREAD_MUTEX_INITIALIZER;
static Shelved *shelf;

struct NavigationOrder {
    Terrain terrain;
    // The stock mechanics alone, so that saving a game's script does not throw its levels' ways away.
    Ruleset *ruleset;
    Tuning tuning;
    uint64_t key;
    char folder[PATH_SIZE];
    atomic_bool is_started, is_cancelled;
    bool has_thread;
    pthread_t thread;
    _Atomic(Shelved *) result;
};

// ---- In memory

// Finds it, or else adds `built` if there is one.
static Shelved *take_from_shelf(uint64_t key, Navigation *built) {
    pthread_mutex_lock(&shelf_lock);
    Shelved **place = &shelf;
    while (*place && (*place)->key != key)
        place = &(*place)->next;
    Shelved *found = *place;
    if (found) *place = found->next;
    if (!found && built && (found = malloc(sizeof *found)))
        *found = (Shelved){.key = key, .navigation = built};
    if (found) found->next = shelf, shelf = found, found->users++;
    Shelved *stale = NULL;
    uint32_t unused = 0;
    for (place = &shelf; *place && !stale; place = *place ? &(*place)->next : place)
        if (!(*place)->users && ++unused > UNUSED_KEPT) stale = *place, *place = stale->next;
    pthread_mutex_unlock(&shelf_lock);
    if (stale) navigation_destroy(stale->navigation);
    free(stale);
    if (!found || found->navigation != built) navigation_destroy(built);
    return found;
}

// ---- On disk: a header, the links, each tile's size and bytes, and a hash of all that. One that cannot be
// read or written is only built again.

typedef struct {
    uint64_t key;
    NavmeshShape shape;
    uint32_t tile_count, link_count;
} Header;

static bool read_tiles(Navigation *navigation, FILE *in, uint32_t count) {
    navigation->tiles = calloc(count + 1, sizeof(Tile));
    while (navigation->tiles && navigation->tile_count < count) {
        Tile *tile = &navigation->tiles[navigation->tile_count++];
        if (fread(&tile->size, sizeof tile->size, 1, in) != 1 || !(tile->bytes = malloc(tile->size)) ||
            fread(tile->bytes, tile->size, 1, in) != 1)
            return false;
    }
    return navigation->tiles;
}

static Navigation *load(const NavigationOrder *order, const char *path) {
    Bytes bytes;
    uint64_t hash;
    if (!file_read(path, FILE_BYTES_MAX, &bytes, &(Error){0})) return NULL;
    size_t size = bytes.size > sizeof hash ? bytes.size - sizeof hash : 0;
    if (size) memcpy(&hash, bytes.data + size, sizeof hash);
    FILE *in =
        size && hash == hash_bytes(HASH_START, bytes.data, size) ? fmemopen(bytes.data, size, "rb") : NULL;
    Navigation *navigation = in ? calloc(1, sizeof *navigation) : NULL;
    Header header;
    bool is_whole = navigation && fread(&header, sizeof header, 1, in) == 1 && header.key == order->key;
    if (is_whole)
        *navigation = (Navigation){header.shape, .links = calloc(header.link_count + 1, sizeof(NavLink)),
                                   .link_count = header.link_count};
    is_whole = is_whole && navigation->links &&
               fread(navigation->links, sizeof(NavLink), header.link_count, in) == header.link_count &&
               read_tiles(navigation, in, header.tile_count) &&
               navigation_connect(navigation, order->terrain.level);
    if (in) fclose(in);
    bytes_free(&bytes);
    if (is_whole) return navigation;
    navigation_destroy(navigation);
    return NULL;
}

static void remove_oldest_if_crowded(const char *folder) {
    DIR *listing = opendir(folder);
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_time = 0;
    uint32_t count = 0;
    struct stat status;
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        if (!strstr(item->d_name, EXTENSION) || fstatat(dirfd(listing), item->d_name, &status, 0) != 0)
            continue;
        if (count++ && status.st_mtime >= oldest_time) continue;
        oldest_time = status.st_mtime;
        snprintf(oldest, sizeof oldest, "%s", item->d_name);
    }
    if (count >= FILES_KEPT) unlinkat(dirfd(listing), oldest, 0);
    if (listing) closedir(listing);
}

static void save(const NavigationOrder *order, const Navigation *navigation, const char *path) {
    Bytes bytes = {0};
    FILE *out = open_memstream(&bytes.data, &bytes.size);
    if (!out) return;
    fwrite(&(Header){order->key, navigation->shape, navigation->tile_count, navigation->link_count},
           sizeof(Header), 1, out);
    if (navigation->link_count) fwrite(navigation->links, sizeof(NavLink), navigation->link_count, out);
    for (const Tile *tile = navigation->tiles; tile < navigation->tiles + navigation->tile_count; tile++) {
        fwrite(&tile->size, sizeof tile->size, 1, out);
        fwrite(tile->bytes, tile->size, 1, out);
    }
    mkdir(order->folder, S_IRWXU);
    remove_oldest_if_crowded(order->folder);
    FILE *file = fclose(out) == 0 ? fopen(path, "wbe") : NULL;
    if (file) {
        fwrite(bytes.data, bytes.size, 1, file);
        fwrite(&(uint64_t){hash_bytes(HASH_START, bytes.data, bytes.size)}, sizeof(uint64_t), 1, file);
        fclose(file);
    }
    bytes_free(&bytes);
}

// ---- Orders

static void fulfil(NavigationOrder *order) {
    Shelved *known = take_from_shelf(order->key, NULL);
    char path[PATH_SIZE + 32];
    snprintf(path, sizeof path, "%s/%016" PRIx64 EXTENSION, order->folder, order->key);
    Navigation *navigation = !known && order->folder[0] ? load(order, path) : NULL;
    if (!known && !navigation) {
        navigation = navigation_build(&order->terrain);
        if (navigation && order->folder[0]) save(order, navigation, path);
    }
    order->result = known ? known : take_from_shelf(order->key, navigation);
}

static void *work(void *order) {
    pthread_setname_np(pthread_self(), "grapnel-ways");
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    fulfil(order);
    return NULL;
}

static bool bears_on_movement(const char *key) {
    static const char *const BEGINNINGS[] = {"gravity",     "max_speed", "ground_normal_y", "body.radius",
                                             "body.height", "walk.",     "rope.",           "platform."};
    for (size_t i = 0; i < COUNT_OF(BEGINNINGS); i++)
        if (strncmp(key, BEGINNINGS[i], strlen(BEGINNINGS[i])) == 0) return true;
    return false;
}

NavigationOrder *navigation_order(const Level *level, uint64_t level_hash, const Tuning *tuning,
                                  uint32_t tick_rate) {
    NavigationOrder *order = calloc(1, sizeof *order);
    if (order) order->ruleset = stock_ruleset_create();
    if (!order || !order->ruleset) {
        free(order);
        return NULL;
    }
    order->tuning = tuning_default(order->ruleset);
    for (const TuningKey *key = order->ruleset->keys; key < order->ruleset->keys + order->ruleset->key_count;
         key++)
        if (bears_on_movement(key->name))
            order->tuning.values[key->index] = tuning->values[ruleset_key(tuning->ruleset, key->name)->index];
    const uint64_t words[] = {level_hash, tick_rate, FORMAT, SIMULATION_VERSION, sizeof(NavLink)};
    order->key = hash_bytes(hash_bytes(HASH_START, words, sizeof words), order->tuning.values,
                            order->ruleset->key_count * sizeof(double));
    order->terrain = (Terrain){level, &order->tuning, tick_rate, &order->is_cancelled};
    return order;
}

void navigation_order_end(NavigationOrder *order) {
    if (!order) return;
    order->is_cancelled = true;
    if (order->has_thread) pthread_join(order->thread, NULL);
    pthread_mutex_lock(&shelf_lock);
    if (order->result) order->result->users--;
    pthread_mutex_unlock(&shelf_lock);
    ruleset_destroy(order->ruleset);
    free(order);
}

const Navigation *navigation_poll(NavigationOrder *order, const char *folder) {
    const Shelved *result = order->result;
    if (!result && !atomic_exchange(&order->is_started, true)) {
        snprintf(order->folder, sizeof order->folder, "%s", folder ? folder : "");
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        order->has_thread = pthread_create(&order->thread, NULL, work, order) == 0;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    return result ? result->navigation : NULL;
}

const Navigation *navigation_await(NavigationOrder *order) {
    if (!atomic_exchange(&order->is_started, true)) fulfil(order);
    return navigation_poll(order, NULL);
}
