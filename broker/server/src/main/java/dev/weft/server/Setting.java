package dev.weft.server;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Every setting of a broker process. Flags, variables, keys and defaults come from here, and docs/reference/configuration.md is tested against it. */
@SuppressWarnings("ImmutableEnumChecker") // Default is a record of a string and a boolean.
public enum Setting {
    NAME("name", Form.ONE, "NAME", Default.like("the host name"), "What peers call it."),
    DIR("dir", Form.ONE, "DIR", Default.like("/dev/shm/weft on Linux"), "Its shared memory."),
    GROUP("group", Form.ONE, "GROUP", Default.NONE, "The Unix group that may use that directory."),
    HTTP("http", Form.ONE, "HOST:PORT", Default.NONE, "Serve health, metrics and the status page there."),
    STATUS_PAGE(
            "status-page",
            Form.ONE,
            "BOOL",
            Default.of("true"),
            "Whether to serve that page, to this host and to certificates that may inspect."),
    INTERFACE("interface", Form.LIST, "IF", Default.NONE, "Find peers there by Open-MX."),
    LISTEN("listen", Form.LIST, "URL", Default.NONE, "Accept clients and peers there."),
    PEER("peer", Form.LIST, "URL", Default.NONE, "Join the mesh of the brokers there; a DNS name may have several."),
    NATS("nats", Form.ONE, "HOST:PORT", Default.NONE, "Accept NATS clients there."),
    NATS_WEBSOCKET("nats-websocket", Form.ONE, "HOST:PORT", Default.NONE, "Accept NATS clients over WebSocket there."),
    TLS_DIR("tls-dir", Form.ONE, "DIR", Default.NONE, "Certificates for the five above; see 'weft keygen'."),
    INSECURE(
            "insecure",
            Form.SWITCH,
            "BOOL",
            Default.of("false"),
            "Allow them instead with no encryption or authentication."),
    MESH("mesh", Form.ONE, "NAME", Default.of("weft"), "Only brokers with the same become peers."),
    ADVERTISE("advertise", Form.LIST, "URL", Default.like("where it listens"), "Where peers reach it."),
    SILENCE_LIMIT(
            "silence-limit",
            Form.ONE,
            "TIME",
            Default.of("1700ms"),
            "Stop waiting for a silent peer or network client after this long."),
    MEMORY_BUDGET("memory-budget", Form.ONE, "SIZE", Default.of("512MiB"), "For queued messages."),
    MAX_MESSAGE("max-message", Form.ONE, "SIZE", Default.FITTING_MESSAGE, "The largest message."),
    MAX_CLIENTS("max-clients", Form.ONE, "N", Default.of("256"), "Clients at once."),
    STALL_LIMIT(
            "stall-limit",
            Form.ONE,
            "TIME",
            Default.of("30s"),
            "End a subscription that holds publishers this long without progress."),
    GROUP_GRACE(
            "group-grace",
            Form.ONE,
            "TIME",
            Default.of("2m"),
            "Keep a group's jobs this long after its last member has left."),
    PROFILE("profile", Form.ONE, "NAME", Default.of("balanced"), "balanced, or latency, which never sleeps."),
    CORE("core", Form.ONE, "N", Default.NONE, "Pin the polling thread to this processor."),
    LANES("lanes", Form.ONE, "BOOL", Default.of("true"), "Whether busy routes on this host bypass the broker."),
    DATA("data", Form.ONE, "DIR", Default.NONE, "Keep durable streams there."),
    REPLICA(
            "replica",
            Form.LIST,
            "NAME",
            Default.NONE,
            "Each of the 3 or 5 storage brokers, this one too, that replicate streams."),
    REPLICA_LOG("replica-log", Form.ONE, "SIZE", Default.of("256MiB"), "Trim their log after this much."),
    NATS_ORIGIN(
            "nats-origin",
            Form.LIST,
            "ORIGIN",
            Default.like("the same host only"),
            "A site whose pages may use that WebSocket."),
    NATS_ADVERTISE(
            "nats-advertise",
            Form.ONE,
            "HOST:PORT",
            Default.like("where it listens"),
            "Where NATS clients are told to find it."),
    NATS_MAX_PAYLOAD(
            "nats-max-payload", Form.ONE, "SIZE", Default.of("1MiB"), "The largest message from a NATS client."),
    CONFIG(
            Scope.OUTSIDE_FILE,
            "config",
            Form.ONE,
            "FILE",
            Default.NONE,
            "Read settings from a YAML or .properties file."),
    PERMISSIONS(Scope.MAIN, "permissions", Form.SECTION, Default.like("everyone may do everything")),
    NATS_USERS(Scope.MAIN, "nats-users", Form.SECTION, Default.like("no login is asked for")),
    PARTITIONS(Scope.MAIN, "partitions", Form.SECTION, Default.NONE),

    IDENTITY(Scope.PERMISSION, "identity", Form.LIST, Default.NONE),
    PUBLISH(Scope.PERMISSION, "publish", Form.SECTION, Default.like("nothing")),
    SUBSCRIBE(Scope.PERMISSION, "subscribe", Form.SECTION, Default.like("nothing")),
    HOLD(Scope.PERMISSION, "hold", Form.ONE, Default.of("true")),
    INSPECT(Scope.PERMISSION, "inspect", Form.ONE, Default.of("false")),
    DISCONNECT(Scope.PERMISSION, "disconnect", Form.ONE, Default.of("false")),
    READ_STREAMS(Scope.PERMISSION, "read-streams", Form.LIST, Default.NONE),
    MANAGE_STREAMS(Scope.PERMISSION, "manage-streams", Form.LIST, Default.NONE),

    ALLOW(Scope.PATTERNS, "allow", Form.LIST, Default.like("everything if deny is given, or else nothing")),
    DENY(Scope.PATTERNS, "deny", Form.LIST, Default.NONE),

    USER_NAME(Scope.NATS_USER, "name", Form.ONE, Default.NONE),
    PASSWORD(Scope.NATS_USER, "password", Form.ONE, Default.NONE),
    TOKEN(Scope.NATS_USER, "token", Form.ONE, Default.NONE),
    NKEY(Scope.NATS_USER, "nkey", Form.ONE, Default.NONE),

    PARTITION_DIR(Scope.PARTITION, "dir", Form.ONE, Default.like("the main dir, a hyphen and the name")),
    PARTITION_GROUP(Scope.PARTITION, "group", Form.ONE, Default.NONE),
    PARTITION_PORT(Scope.PARTITION, "port", Form.ONE, Default.NONE),
    PARTITION_MEMORY_BUDGET(Scope.PARTITION, "memory-budget", Form.ONE, Default.of("64MiB")),
    PARTITION_MAX_MESSAGE(Scope.PARTITION, "max-message", Form.ONE, Default.FITTING_MESSAGE),
    PARTITION_MAX_CLIENTS(Scope.PARTITION, "max-clients", Form.ONE, Default.of("32")),
    PARTITION_DATA(Scope.PARTITION, "data", Form.ONE, Default.NONE),
    PARTITION_REPLICATED(Scope.PARTITION, "replicated", Form.ONE, Default.of("false")),
    PARTITION_REPLICA_PORT(Scope.PARTITION, "replica-port", Form.ONE, Default.NONE),
    PARTITION_NATS_PORT(Scope.PARTITION, "nats-port", Form.ONE, Default.NONE),
    PARTITION_NATS_WEBSOCKET_PORT(Scope.PARTITION, "nats-websocket-port", Form.ONE, Default.NONE),
    PARTITION_NATS_ORIGIN(Scope.PARTITION, "nats-origin", Form.LIST, Default.like("the same host only")),
    PARTITION_NATS_USERS(Scope.PARTITION, "nats-users", Form.SECTION, Default.NONE),
    PARTITION_PERMISSIONS(
            Scope.PARTITION, "permissions", Form.SECTION, Default.like("everything for user:* and nats:*"));

    private final Scope scope;
    private final String key;
    private final Form form;
    private final String label;
    private final Default fallback;
    private final String help;

    /** What a setting takes. */
    public enum Form {
        ONE,
        /** True or false, and as a flag true without a value. */
        SWITCH,
        LIST,
        /** Further keys, which only the file can hold. */
        SECTION
    }

    /** Where a setting stands. */
    enum Scope {
        OUTSIDE_FILE,
        MAIN,
        PERMISSION,
        PATTERNS,
        NATS_USER,
        PARTITION;

        List<Setting> settings() {
            return Arrays.stream(Setting.values())
                    .filter(setting -> setting.scope == this)
                    .toList();
        }
    }

    /** Either text that is read as if the user had written it, or words for what the code works out. */
    record Default(String text, boolean isValue) {
        static final Default NONE = like("");
        static final Default FITTING_MESSAGE = like("64MiB, or an eighth of the budget if that is less");

        static Default of(String value) {
            return new Default(value, true);
        }

        static Default like(String words) {
            return new Default(words, false);
        }
    }

    Setting(String key, Form form, String label, Default fallback, String help) {
        this(Scope.MAIN, key, form, label, fallback, help);
    }

    Setting(Scope scope, String key, Form form, Default fallback) {
        this(scope, key, form, "", fallback, "");
    }

    Setting(Scope scope, String key, Form form, String label, Default fallback, String help) {
        this.scope = scope;
        this.key = key;
        this.form = form;
        this.label = label;
        this.fallback = fallback;
        this.help = help;
    }

    /** Those that have a flag and a variable. */
    public static List<Setting> flags() {
        return Arrays.stream(values())
                .filter(setting -> !setting.label.isEmpty())
                .toList();
    }

    /** Its name, like {@code max-clients}. */
    public String key() {
        return key;
    }

    public String flag() {
        return "--" + key;
    }

    public Form form() {
        return form;
    }

    /** What stands for its value in {@code --help}. */
    public String label() {
        return label;
    }

    /** Its line in {@code --help}. */
    public String help() {
        return help
                + (form == Form.LIST ? " Repeatable." : "")
                + (form == Form.SWITCH || fallback.text().isEmpty() ? "" : " Default: " + fallback.text() + ".");
    }

    String variable() {
        return "WEFT_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    Default fallback() {
        return fallback;
    }
}
