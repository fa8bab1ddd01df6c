/**
 * The signals that would end this process and that it can catch. Node ignores SIGPIPE and SIGXFSZ, and has no names for
 * the real-time signals. SIGSEGV, SIGBUS, SIGFPE and SIGILL are left out, since a real fault that is caught repeats for ever.
 */
export const ENDING_SIGNALS: readonly NodeJS.Signals[] = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTRAP",
  "SIGABRT",
  "SIGUSR1",
  "SIGUSR2",
  "SIGALRM",
  "SIGTERM",
  "SIGSTKFLT",
  "SIGXCPU",
  "SIGVTALRM",
  "SIGPROF",
  "SIGIO",
  "SIGPWR",
  "SIGSYS",
];
