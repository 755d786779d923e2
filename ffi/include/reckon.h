/* The C ABI of reckon. Generated from ffi/src/lib.rs by `make header`. */

#ifndef RECKON_H
#define RECKON_H

#include <stddef.h>

/**
 * One line of JSON with either `result` or `error`. The caller owns it and hands it to `reckon_free`.
 */
typedef struct {
  /**
   * UTF-8 text, followed by a NUL. Never null.
   */
  const char *data;
  /**
   * The bytes of the text, without the NUL.
   */
  size_t len;
} reckon_response;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Runs the operation named `op` on a JSON request. Any number of threads may call at once.
 *
 * There is always a response: a null pointer, invalid UTF-8 and a fault in reckon give one with `error`.
 *
 * # Safety
 *
 * `op` and `request` must each be null, or point to as many bytes as their length says, unchanged during the call.
 * They need no closing NUL and are not kept.
 */
reckon_response reckon_call(const char *op, size_t op_len, const char *request, size_t request_len);

/**
 * Frees a response. One whose `data` is null is left alone.
 *
 * # Safety
 *
 * Any other `response` must be as `reckon_call` returned it, and not yet freed. It may come from another thread.
 */
void reckon_free(reckon_response response);

/**
 * The release of reckon, such as `0.1.0`. The string is static: do not free it.
 */
const char *reckon_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RECKON_H */
