package dev.weft.spring.internal;

import dev.weft.client.Profile;
import dev.weft.client.WeftOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.unit.DataSize;

/**
 * The settings of the client. The text of each becomes its description in an IDE.
 *
 * @param url Brokers to connect to, the best first, like ipc:///dev/shm/weft or tcp://host:7400. By default this host's.
 * @param tlsDir Directory with ca.crt, tls.crt and tls.key, for mutual TLS on every URL but ipc://. By default no TLS.
 * @param name What the broker's log calls this client, in up to 64 bytes. By default the application's name and process id.
 * @param waitForBroker Whether the application starts without a broker, and keeps trying to connect. If not, the start fails.
 * @param connectTimeout How long to wait for each URL, and at the start for the listeners to become active.
 * @param publishTimeout How long a single publish may be held.
 * @param requestTimeout How long a request waits for its reply, or for a stream of replies to begin.
 * @param reconnectLimit How long to try to reconnect before everything fails. Zero turns reconnection off.
 * @param closeTimeout How long a shutdown waits for listeners and open requests.
 * @param flushAtExit Whether the client has a shutdown hook of its own. By default only if Spring's is turned off.
 * @param memoryBudget Heap that waiting messages may take. At least 1MB.
 * @param profile Whether the polling thread sleeps when idle (balanced) or keeps a core busy (latency).
 * @param core Processor to pin the polling thread to, or -1 for none.
 * @param inlineHandlers Whether callbacks and reactive listeners run on the polling thread, where they must not block.
 * @param lanes Whether this client's busy routes on its host may get direct lanes.
 * @param probes Whether the application is not ready while it lacks a broker, and not live once the client has given up.
 * @param preferredJsonMapper Which mapper writes and reads JSON if the application has one of Jackson 3 and one of Jackson 2.
 * @param outbox The table in which durable messages commit with the application's data.
 */
@ConfigurationProperties("weft")
public record WeftProperties(
        @Nullable List<String> url,
        @Nullable String tlsDir,
        @Nullable String name,
        @DefaultValue("true") boolean waitForBroker,
        @DefaultValue("10s") Duration connectTimeout,
        @DefaultValue("60s") Duration publishTimeout,
        @DefaultValue("10s") Duration requestTimeout,
        @DefaultValue("365d") Duration reconnectLimit,
        @DefaultValue("60s") Duration closeTimeout,
        @Nullable Boolean flushAtExit,
        @DefaultValue("256MB") DataSize memoryBudget,
        @DefaultValue("balanced") Profile profile,
        @DefaultValue("-1") int core,
        @DefaultValue("false") boolean inlineHandlers,
        @DefaultValue("true") boolean lanes,
        @DefaultValue("true") boolean probes,
        @DefaultValue("jackson") Jackson preferredJsonMapper,
        @DefaultValue Outbox outbox) {
    /**
     * The settings of the outbox.
     *
     * @param enabled Whether durable publications of declarative clients are written to the database, and sent from there.
     * @param table Name of the outbox's table, and the beginning of its second one's. Services that share a schema need one each.
     * @param createTables Whether the tables are created at the start if they are missing.
     */
    public record Outbox(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("weft_outbox") String table,
            @DefaultValue("true") boolean createTables) {
        public Outbox {
            if (!table.matches("[A-Za-z]\\w{0,49}")) {
                throw new InvalidConfigurationPropertyValueException(
                        "weft.outbox.table",
                        table,
                        "Give a letter, and up to 49 more letters, digits and underscores.");
            }
        }
    }

    /** By the names that Spring Boot's own properties have for them. */
    public enum Jackson {
        JACKSON,
        JACKSON2
    }

    public WeftOptions toOptions(PropertyResolver environment) {
        String application = environment.getProperty("spring.application.name");
        boolean springCloses = environment.getProperty("spring.main.register-shutdown-hook", Boolean.class, true);
        WeftOptions options = WeftOptions.defaults()
                .withUrls(url == null || url.isEmpty() ? WeftOptions.DEFAULT_URL : String.join(",", url))
                .withWaitForBroker(waitForBroker)
                .withFlushAtExit(flushAtExit == null ? !springCloses : flushAtExit)
                .withProfile(profile)
                .withInlineHandlers(inlineHandlers)
                .withLanes(lanes);
        options = name == null ? namedAfter(application, options) : set(options, "name", name, WeftOptions::withName);
        if (tlsDir != null && !tlsDir.isBlank()) {
            options = set(options, "tls-dir", tlsDir, (before, path) -> before.withTlsDir(Path.of(path)));
        }
        options = set(options, "connect-timeout", connectTimeout, WeftOptions::withConnectTimeout);
        options = set(options, "publish-timeout", publishTimeout, WeftOptions::withPublishTimeout);
        options = set(options, "request-timeout", requestTimeout, WeftOptions::withRequestTimeout);
        options = set(options, "reconnect-limit", reconnectLimit, WeftOptions::withReconnectLimit);
        options = set(options, "close-timeout", closeTimeout, WeftOptions::withCloseTimeout);
        options = set(options, "memory-budget", memoryBudget.toBytes(), WeftOptions::withMemoryBudget);
        return set(options, "core", core, WeftOptions::withCore);
    }

    private static WeftOptions namedAfter(@Nullable String application, WeftOptions options) {
        try {
            return application == null || application.isBlank()
                    ? options
                    : options.withName(
                            application + "-" + ProcessHandle.current().pid());
        } catch (IllegalArgumentException unfit) {
            return options; // That name was not chosen for Weft, so it is no reason to fail.
        }
    }

    private static <T> WeftOptions set(
            WeftOptions options, String property, T value, BiFunction<WeftOptions, T, WeftOptions> setter) {
        try {
            return setter.apply(options, value);
        } catch (IllegalArgumentException e) {
            throw new InvalidConfigurationPropertyValueException("weft." + property, value, e.getMessage());
        }
    }
}
