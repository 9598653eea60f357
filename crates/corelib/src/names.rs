//! The names that `sym!` may use beyond those of classes, rows and the core's Ruby, which are symbols already.

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    // Hidden variables, and the keys of `Cx::register`
    "%advice", "%argf", "%argv0", "%completion", "%dst", "%encodings", "%false", "%finalizers", "%keyword_init",
    "%last_status", "%locations", "%maker", "%missing", "%nanoseconds", "%nil", "%offset", "%refinements", "%stderr",
    "%stdin", "%stdout", "%thread", "%true", "%zone",
    // Variables
    "@column", "@depth", "@hash", "@invalid_object", "@line",
    // Constants
    "ALGORITHM", "Alarm", "Base", "CGI", "CUR", "DATA", "Date", "Digest", "END", "ERB", "Error", "Escape", "Etc", "Ext",
    "FD_CLOEXEC", "FREE", "F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_GETFL", "F_SETFD", "F_SETFL", "Fcntl", "Fragment",
    "GeneratorError", "GeneratorMethods", "InlayCompletion", "JSON", "K", "Native", "NestingError", "O_ACCMODE",
    "O_APPEND", "O_CREAT", "O_EXCL", "O_NDELAY", "O_NOCTTY", "O_NONBLOCK", "O_RDONLY", "O_RDWR", "O_TRUNC", "O_WRONLY",
    "ParserError", "Psych", "SET", "State", "StringIO", "StringScanner", "TOTAL", "T_ARRAY", "T_BIGNUM", "T_CLASS",
    "T_DATA", "T_FLOAT", "T_HASH", "T_IMEMO", "T_OBJECT", "T_STRING", "T_STRUCT", "Timeout",
    // Keywords, keys, and methods that no row defines
    "_", "abbr", "alias", "allow_control_characters", "allow_duplicate_key", "allow_nan", "allow_trailing_comma",
    "autoclose", "bottom", "bt", "buffer", "capacity", "compact_count", "cr", "cr_newline", "crlf", "crlf_newline",
    "did_you_mean", "dst", "embedded", "end_document", "end_mapping", "end_sequence", "end_stream", "event_location",
    "excl", "experimental", "fallback", "fatal", "filename", "find_timezone", "fixed_anchor", "full_mark",
    "heap_allocated_pages", "heap_eden_pages", "heap_eden_slots", "heap_empty_pages", "heap_free_slots",
    "heap_live_slots", "hertz", "immediate_mark", "immediate_sweep", "intr", "it", "json", "keyword_init", "lf",
    "lf_newline", "local_to_utc", "machine", "max_nesting", "mesg", "minor_gc_count", "nano_den", "nano_num",
    "next_line", "nfc", "nodename", "old_objects", "on_decimal", "on_load", "open_args", "order", "outside",
    "performance", "perm", "precision", "rb", "release", "scalar", "shape", "slot_size", "spilled", "start_document",
    "start_mapping", "start_sequence", "start_stream", "std", "strict_unused_block", "submicro", "symbolize_names",
    "sysname", "table", "text", "time", "to_json", "to_regexp", "to_strio", "top", "total_allocated_objects",
    "total_freed_objects", "total_moved_objects", "universal", "universal_newline", "used", "utc_to_local", "variables",
    "version", "wasted", "xml",
];
