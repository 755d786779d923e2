/* The line protocol over the C ABI: {"op": ..., "request": ...} in, the response out, one line each.
 *
 * A line is only cut into its members, never parsed: judging the request is the library's job. */

#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reckon.h"

typedef struct {
    const char *start, *end;
} span;

static bool is_space(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static span trim(span text) {
    while (text.start < text.end && is_space(text.start[0])) text.start++;
    while (text.start < text.end && is_space(text.end[-1])) text.end--;
    return text;
}

static size_t length(span text) {
    return (size_t)(text.end - text.start);
}

/* What is between the first and the last character. */
static span inside(span text) {
    return length(text) < 2 ? (span){text.end, text.end} : (span){text.start + 1, text.end - 1};
}

/* Takes the text up to the first separator that is outside all strings and brackets, and steps over that. */
static span take_until(span *rest, char separator) {
    const char *start = rest->start, *at = start;
    bool quoted = false;
    for (long depth = 0; at < rest->end && (quoted || depth > 0 || *at != separator); at++) {
        if (quoted && *at == '\\' && at + 1 < rest->end) at++;
        else if (*at == '"') quoted = !quoted;
        else if (!quoted) depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    rest->start = at < rest->end ? at + 1 : at;
    return trim((span){start, at});
}

static bool equals(span text, const char *word) {
    return length(text) == strlen(word) && memcmp(text.start, word, length(text)) == 0;
}

static reckon_response answer(span line) {
    span op = {line.end, line.end}, request = op;
    for (span members = inside(line); length(members) > 0;) {
        span key = take_until(&members, ':'), value = take_until(&members, ',');
        if (equals(key, "\"op\"")) op = inside(value);
        if (equals(key, "\"request\"")) request = value;
    }
    return reckon_call(op.start, length(op), request.start, length(request));
}

static void *serve(void *status) {
    char *buffer = NULL;
    size_t capacity = 0;
    bool written = true;
    for (ssize_t size; written && (size = getline(&buffer, &capacity, stdin)) >= 0;) {
        span line = trim((span){buffer, buffer + size});
        if (length(line) == 0) continue;
        reckon_response response = answer(line);
        written = puts(response.data) != EOF && fflush(stdout) != EOF;
        reckon_free(response);
    }
    free(buffer);
    if (!written || !feof(stdin)) {
        perror("driver");
        *(int *)status = 2;
    }
    return NULL;
}

/* The calls run on as small a stack as hosts are promised to need. */
int main(void) {
    int status = 0;
    pthread_attr_t small;
    pthread_t thread;
    if (pthread_attr_init(&small) || pthread_attr_setstacksize(&small, 256 * 1024) ||
        pthread_create(&thread, &small, serve, &status) || pthread_join(thread, NULL)) {
        fputs("driver: cannot run a thread\n", stderr);
        return 2;
    }
    pthread_attr_destroy(&small);
    return status;
}
