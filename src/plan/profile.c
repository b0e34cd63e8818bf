#include "plan/profile.h"

#include <dirent.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/stack.h"
#include "runtime/device/plugin.h"

struct candidate {
    struct candidate *next;
    int folder; /* its place in the search */
    char path[PATH_MAX];
    struct table table;
};

struct findings {
    const char *source;
    struct candidate *best;
    int folders;
    char passed_over[2 * PATH_MAX]; /* the folders searched, and the files ignored with the cause */
};

struct profile {
    atomic_int references;
    _Atomic(struct findings *) findings;
    char source[];
};

struct profile *profile_make(const char *source)
{
    size_t bytes = strlen(source) + 1;
    struct profile *profile = malloc(sizeof *profile + bytes);
    if (!profile)
        return NULL;
    atomic_init(&profile->references, 1);
    atomic_init(&profile->findings, NULL);
    memcpy(profile->source, source, bytes);
    return profile;
}

static void free_findings(struct findings *findings)
{
    while (findings && findings->best) {
        struct candidate *candidate = findings->best;
        findings->best = candidate->next;
        free(candidate);
    }
    free(findings);
}

void profile_hold(struct profile *profile)
{
    profile->references++;
}

void profile_drop(struct profile *profile)
{
    if (!profile || --profile->references > 0)
        return;
    free_findings(profile->findings);
    free(profile);
}

static void note(struct findings *findings, const char *path, const char *what, const char *cause)
{
    size_t used = strlen(findings->passed_over);
    snprintf(findings->passed_over + used, sizeof findings->passed_over - used, "%s%s %s%s",
             used ? "; " : "", path, what, cause);
}

/* The earlier folder wins, and then the core count that is nearer to this job's. */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
    return a->folder == b->folder && abs(a->table.rates.cores - machine_cores()) <
                                         abs(b->table.rates.cores - machine_cores());
}

static void try_file(struct findings *findings, const char *path)
{
    char cause[CAUSE_BYTES];
    struct candidate *candidate = malloc(sizeof *candidate);
    if (!candidate) {
        note(findings, path, "is ignored: ", "out of memory");
    } else if (!ashlar_private_table_read(path, &candidate->table, cause)) {
        note(findings, path, "is ignored: ", cause);
    } else if (strcmp(candidate->table.rates.core.name, ashlar_private_cpu_name()) != 0) {
        note(findings, path, "is for another CPU: ", candidate->table.rates.core.name);
    } else {
        snprintf(candidate->path, sizeof candidate->path, "%s", path);
        candidate->folder = findings->folders;
        struct candidate **link = &findings->best;
        while (*link && !is_better(candidate, *link))
            link = &(*link)->next;
        candidate->next = *link;
        *link = candidate;
        return;
    }
    free(candidate);
}

static int is_table_name(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, ".json") == 0;
}

/* False if it is no folder. */
static bool try_folder(struct findings *findings, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_table_name, versionsort);
    findings->folders++;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name) < PATH_MAX)
            try_file(findings, path);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    if (count == 0)
        note(findings, folder, "holds no profile", "");
    return count >= 0;
}

/* The XDG specification ignores a relative path. */
static bool user_folder(char path[static PATH_MAX])
{
    const char *config = secure_getenv("XDG_CONFIG_HOME"), *home = secure_getenv("HOME");
    if (config && config[0] == '/')
        return snprintf(path, PATH_MAX, "%s/ashlar", config) < PATH_MAX;
    return home && *home && snprintf(path, PATH_MAX, "%s/.config/ashlar", home) < PATH_MAX;
}

static void try_usual_folders(struct findings *findings)
{
    char path[PATH_MAX];
    if (user_folder(path) && !try_folder(findings, path))
        note(findings, path, "holds no profile", "");
    const char *sites = secure_getenv("XDG_CONFIG_DIRS");
    for (const char *site = sites && *sites ? sites : "/etc/xdg"; *site;) {
        int length = (int)strcspn(site, ":");
        if (*site == '/' && snprintf(path, PATH_MAX, "%.*s/ashlar", length, site) < PATH_MAX &&
            !try_folder(findings, path))
            note(findings, path, "holds no profile", "");
        site += length + (site[length] == ':');
    }
}

static void search(void *argument)
{
    struct findings *findings = argument;
    if (!findings->source[0])
        try_usual_folders(findings);
    else if (strcasecmp(findings->source, "none") == 0)
        note(findings, "ASHLAR_PROFILE", "is none", "");
    else if (!try_folder(findings, findings->source))
        try_file(findings, findings->source);
}

/* Threads that race here each search, and one's findings are kept. So there is no lock for a fork
 * to leave held. NULL if out of memory. */
static const struct findings *findings_of(struct profile *profile)
{
    struct findings *findings = profile->findings, *earlier = NULL;
    if (findings || !(findings = calloc(1, sizeof *findings)))
        return findings;
    findings->source = profile->source;
    ashlar_private_run_deep(search, findings);
    if (atomic_compare_exchange_strong(&profile->findings, &earlier, findings))
        return findings;
    free_findings(findings);
    return earlier;
}

static const struct candidate *best_of(struct profile *profile)
{
    const struct findings *findings = findings_of(profile);
    return findings ? findings->best : NULL;
}

const struct table *profile_table(struct profile *profile, int rank)
{
    const struct candidate *candidate = best_of(profile);
    for (; candidate && rank > 0; rank--)
        candidate = candidate->next;
    return candidate ? &candidate->table : NULL;
}

static bool knows(const struct table *table, uint64_t gpus)
{
    for (; gpus; gpus &= gpus - 1)
        if (find_model(&table->rates, plugin_get()->devices[__builtin_ctzll(gpus)].name) < 0)
            return false;
    return true;
}

static const struct candidate *candidate_for(struct profile *profile, uint64_t gpus)
{
    const struct candidate *candidate = best_of(profile);
    while (candidate && !knows(&candidate->table, gpus))
        candidate = candidate->next;
    return candidate;
}

const struct table *profile_table_for(struct profile *profile, uint64_t gpus)
{
    const struct candidate *candidate = candidate_for(profile, gpus);
    return candidate ? &candidate->table : NULL;
}

void profile_describe(struct profile *profile, uint64_t gpus, char *text, size_t bytes)
{
    const struct findings *findings = findings_of(profile);
    const struct candidate *host = best_of(profile), *both = candidate_for(profile, gpus);
    if (!host)
        snprintf(text, bytes, "none: %s", findings ? findings->passed_over : "out of memory");
    else if (!both)
        snprintf(text, bytes, "%s, for the host only: it was not tuned on these GPUs", host->path);
    else if (both != host)
        snprintf(text, bytes, "%s, and for the host alone %s", both->path, host->path);
    else
        snprintf(text, bytes, "%s", host->path);
}

bool ashlar_private_profile_place(char path[static PATH_MAX])
{
    const char *named = secure_getenv("ASHLAR_PROFILE");
    if (named && *named && strcasecmp(named, "none") != 0)
        return snprintf(path, PATH_MAX, "%s", named) < PATH_MAX;
    return user_folder(path);
}
