/* The shared library as a C program meets it. */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reckon.h"

#define TEXT(literal) literal, sizeof literal - 1
#define EMPTY_WORLD "{\"objects\": [], \"now\": \"2027-01-05T21:00:00Z\"}"
#define EMPTY_PLAN "{\"result\":{\"steps\":[],"
#define ERROR(code, message) "{\"error\":{\"code\":\"" code "\",\"message\":\"" message

enum { THREADS = 16, CALLS = 200 };

static void expect(const char *what, reckon_response response, const char *start) {
    if (strlen(response.data) != response.len || strncmp(response.data, start, strlen(start)) != 0) {
        fprintf(stderr, "%s: want %s, got %s (%zu bytes)\n", what, start, response.data, response.len);
        exit(1);
    }
    reckon_free(response);
}

static void bad_arguments_are_errors(void) {
    expect("null op", reckon_call(NULL, 4, TEXT("{}")), ERROR("InvalidRequest", "`op` is a null pointer"));
    expect("null request", reckon_call(TEXT("plan"), NULL, 2), ERROR("InvalidRequest", "`request` is a null pointer"));
    expect("empty op", reckon_call(NULL, 0, TEXT("{}")), ERROR("UnknownOperation", ""));
    expect("empty request", reckon_call(TEXT("plan"), NULL, 0), ERROR("InvalidJson", ""));
    expect("negative length", reckon_call(TEXT("plan"), "{}", (size_t)-1), ERROR("InvalidRequest", "`request_len`"));
    expect("op not UTF-8", reckon_call(TEXT("pl\xffn"), TEXT("{}")), ERROR("UnknownOperation", ""));
    expect("NUL in op", reckon_call(TEXT("plan\0"), TEXT("{}")), ERROR("UnknownOperation", ""));
    expect("request not UTF-8", reckon_call(TEXT("plan"), TEXT("\"\xff\"")), ERROR("InvalidJson", "not UTF-8"));
    reckon_free((reckon_response){NULL, 0});
}

static void only_the_given_lengths_are_read(void) {
    expect("lengths", reckon_call("planet", 4, EMPTY_WORLD "rest", sizeof EMPTY_WORLD - 1), EMPTY_PLAN);
}

static void *call_often(void *last) {
    for (int call = 0; call < CALLS; call++) {
        expect("in a thread", reckon_call(TEXT("plan"), TEXT(EMPTY_WORLD)), EMPTY_PLAN);
    }
    *(reckon_response *)last = reckon_call(TEXT("plan"), TEXT(EMPTY_WORLD));
    return NULL;
}

static void threads_call_at_once_and_responses_outlive_them(void) {
    pthread_t threads[THREADS];
    reckon_response last[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, call_often, &last[i]) != 0) {
            fputs("cannot start a thread\n", stderr);
            exit(1);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        expect("after its thread", last[i], EMPTY_PLAN);
    }
}

int main(void) {
    bad_arguments_are_errors();
    only_the_given_lengths_are_read();
    threads_call_at_once_and_responses_outlive_them();

    unsigned major, minor, patch;
    if (sscanf(reckon_version(), "%u.%u.%u", &major, &minor, &patch) != 3) {
        fprintf(stderr, "not a version: %s\n", reckon_version());
        return 1;
    }
    printf("ok  the C ABI of reckon %s\n", reckon_version());
    return 0;
}
