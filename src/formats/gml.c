#include "formats/gml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 1024 };

typedef struct token {
    const char *start;
    size_t size;
} token;

static bool is(token t, const char *word) { return t.size == strlen(word) && memcmp(t.start, word, t.size) == 0; }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_blank(char c) { return c && (unsigned char)c <= ' '; }

static token token_at(const char *start) {
    const char *stop = start + 1;
    if (*start == '"') {
        while (*stop && *stop != '"') stop++;
        stop += *stop == '"';
    } else if (*start == '#') {
        while (*stop && *stop != '\n') stop++;
    } else if (*start != '[' && *start != ']') {
        while ((unsigned char)*stop > ' ' && *stop != '[' && *stop != ']' && *stop != '"') stop++;
    }
    return (token){start, (size_t)(stop - start)};
}

static char *put(char *out, token t) {
    for (size_t i = 0; i < t.size; i++) *out++ = t.start[i] == '&' ? '\1' : t.start[i];
    return out;
}

static char *put_text(char *out, const char *text) { return put(out, (token){text, strlen(text)}); }

static char *put_quoted(char *out, token t) {
    return *t.start == '"' ? put(out, t) : put_text(put(put_text(out, "\""), t), "\"");
}

static bool is_id(token t) {
    char *stop;
    const long long id = strtoll(t.start, &stop, 10);
    return stop == t.start + t.size && id >= -INT32_MAX && id <= INT32_MAX;
}

/* Gephi writes `Creator Gephi`. */
static bool is_word(token t) {
    const char letter = (char)(*t.start | ' ');
    char *stop = NULL;
    if (letter >= 'a' && letter <= 'z') (void)strtod(t.start, &stop); /* INF and NAN are numbers */
    return stop && stop != t.start + t.size;
}

/* igraph wants a digit on each side of a point, and NetworkX writes 1.E-07. */
static char *put_value(char *out, token t) {
    if (is_word(t)) return put_quoted(out, t);
    const char *point = *t.start == '"' ? NULL : memchr(t.start, '.', t.size);
    if (!point) return put(out, t);
    const size_t before = (size_t)(point - t.start);
    out = put_text(put(out, (token){t.start, before}), before && is_digit(point[-1]) ? "." : "0.");
    return put(put_text(out, is_digit(point[1]) ? "" : "0"), (token){point + 1, t.size - before - 1});
}

static bool are_same(token a, token b) { return a.size == b.size && memcmp(a.start, b.start, a.size) == 0; }

static token token_after(token t) {
    do {
        const char *start = t.start + t.size;
        while (is_blank(*start)) start++;
        t = *start ? token_at(start) : (token){start, 0};
    } while (*t.start == '#');
    return t;
}

/* The next value, if it has the same key and is a plain one. Else it has no size. */
static token repeat_after(token key, token value) {
    const token next = token_after(value), repeat = are_same(next, key) ? token_after(next) : (token){next.start, 0};
    return (token){repeat.start, *repeat.start == '[' || *repeat.start == ']' ? 0 : repeat.size};
}

/* NetworkX writes a list by repeating its key, and marks one of a single item. Gives where the list ends in `end`. */
static char *put_list(char *out, token key, token item, const char **end) {
    if (is(item, "\"_networkx_list_start\"")) item = repeat_after(key, item);
    for (const char *gap = "\"["; item.size; item = repeat_after(key, item), gap = ", ") {
        out = put_text(out, gap);
        for (size_t i = 0; i < item.size; i++) {
            if (item.start[i] != '"' && item.start[i] != '\n') out = put(out, (token){item.start + i, 1});
        }
        *end = item.start + item.size;
    }
    return put_text(out, "]\"");
}

/* Those of one node or edge. */
typedef struct attributes {
    token keys[MOST_KEYS], values[MOST_KEYS];
    size_t count;
} attributes;

static bool contradicts(attributes *seen, token key, token value) {
    for (size_t i = 0; i < seen->count; i++) {
        if (are_same(seen->keys[i], key)) return !are_same(seen->values[i], value);
    }
    if (seen->count < MOST_KEYS) seen->keys[seen->count] = key, seen->values[seen->count++] = value;
    return false;
}

fmi_gml_survey fmi_gml_prepare(const char *text, bool by_name, char *out) {
    fmi_gml_survey survey = {0};
    char *to = out;
    token key = {text, 0}; /* whose value comes next, if it has a size */
    uint32_t line = 1, graphs = 0, nodes = 0;
    int32_t depth = 0;
    attributes seen = {0};
    bool in_node = false, in_edge = false, in_graphics = false;
    while (*text) {
        if (is_blank(*text)) {
            if (*text++ == '\n') line++, *to++ = '\n';
            continue;
        }
        const token t = token_at(text);
        text += t.size;
        if (*t.start == '#') continue;
        if (*t.start == ']') {
            to = put(to, key); /* one without a value, for igraph to report */
            if (!in_graphics) *to++ = ']';
            in_graphics = --depth > 2 && in_graphics;
            key.size = 0;
            continue;
        }
        if (!key.size && *t.start != '[') {
            key = t;
            continue;
        }
        const bool opens = *t.start == '[';
        const bool is_axis = depth == 3 && !opens && (is(key, "x") || is(key, "y") || is(key, "z"));
        if (opens && depth == 1) in_node = is(key, "node"), in_edge = is(key, "edge"), seen.count = 0;
        in_graphics = in_graphics || (opens && depth == 2 && in_node && is(key, "graphics"));
        const bool names_node =
            depth == 2 && !opens && (in_node ? is(key, "id") : in_edge && (is(key, "source") || is(key, "target")));
        survey.has_names = survey.has_names || (names_node && in_node && !is_id(t));
        const bool is_attribute = depth == 2 && !opens && (in_node || in_edge);
        if (is_attribute && contradicts(&seen, key, t) && !survey.repeated_key) survey.repeated_key = line;
        if (is_attribute && !names_node && repeat_after(key, t).size) {
            to = put_list(put_text(put(put_text(to, " "), key), " "), key, t, &text);
            for (const char *at = t.start; at < text; at++) {
                if (*at == '\n') line++, *to++ = '\n';
            }
        } else if (names_node && by_name) {
            to = put(put_text(to, " "), key);
            to += snprintf(to, sizeof " 4294967295 G", " %u G", in_node ? nodes++ : 0);
            to = put_quoted(put_text(put(to, key), " "), t);
        } else if (depth == 1 && !opens && is(key, "directed")) {
            survey.directed = is(t, "1") || is(t, "\"1\"") || is(t, "true") || is(t, "True");
        } else if (!in_graphics || is_axis) {
            to = put(put_text(to, in_graphics ? " G" : " "), key);
            *to++ = ' ';
            to = put_value(to, t);
        }
        if (opens && depth == 0 && is(key, "graph")) {
            if (++graphs == 1) to = put_text(to, " directed 1");
            if (graphs == 2) survey.second_graph = line;
        }
        depth += opens;
        key.size = 0;
    }
    survey.size = (size_t)(put(put_text(to, " "), key) - out);
    return survey;
}
