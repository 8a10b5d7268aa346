// Settings for ThreadSanitizer, compiled in so that every way of running a test has them. Nothing
// calls these, so a program gets them by linking with `-u __tsan_default_options`.

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the sanitizer's.

/// A forked child starts a thread of its own to probe a failed memcached, which TSan forbids by
/// default.
extern "C" const char* __tsan_default_options() {
  return "die_after_fork=0";
}

// NOLINTEND(bugprone-reserved-identifier)
