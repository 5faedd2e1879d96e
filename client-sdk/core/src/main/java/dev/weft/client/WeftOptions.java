package dev.weft.client;

import dev.weft.client.internal.Timeouts;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Polling;
import dev.weft.protocol.Identity;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a client connects and waits. Each {@code with} method returns a changed copy, and refuses a value that cannot work
 * with an {@link IllegalArgumentException}.
 */
public final class WeftOptions {
    /** Where a broker listens unless it is told otherwise: on Linux, {@code ipc:///dev/shm/weft}. */
    public static final String DEFAULT_URL = Platform.current().defaultUrl().toString();

    private static final long MIB = 1024 * 1024;

    private final Values values;

    /** Changed only before it is put in the final field. */
    private static final class Values {
        String urls = DEFAULT_URL;
        String name = defaultName();
        Duration connectTimeout = Duration.ofSeconds(10);
        Duration publishTimeout = Duration.ofSeconds(60);
        Duration closeTimeout = Duration.ofSeconds(60);
        Duration requestTimeout = Duration.ofSeconds(10);
        Duration reconnectLimit = Timeouts.LONGEST;
        long memoryBudgetBytes = 256 * MIB;
        Profile profile = Profile.BALANCED;
        int core = Polling.ANY_CORE;
        boolean inlineHandlers;
        boolean lanes = true;
        boolean waitForBroker;
        boolean flushAtExit = true;

        @Nullable
        Path tlsDir;

        @Nullable
        MeterRegistry metrics;

        @Nullable
        ObservationRegistry observations;

        Values copy() {
            var copy = new Values();
            copy.urls = urls;
            copy.name = name;
            copy.connectTimeout = connectTimeout;
            copy.publishTimeout = publishTimeout;
            copy.closeTimeout = closeTimeout;
            copy.requestTimeout = requestTimeout;
            copy.reconnectLimit = reconnectLimit;
            copy.memoryBudgetBytes = memoryBudgetBytes;
            copy.profile = profile;
            copy.core = core;
            copy.inlineHandlers = inlineHandlers;
            copy.lanes = lanes;
            copy.waitForBroker = waitForBroker;
            copy.flushAtExit = flushAtExit;
            copy.tlsDir = tlsDir;
            copy.metrics = metrics;
            copy.observations = observations;
            return copy;
        }
    }

    private WeftOptions(Values values) {
        this.values = values;
    }

    /** The defaults, with the environment variables {@code WEFT_URL} and {@code WEFT_TLS_DIR} if they are set. */
    public static WeftOptions defaults() {
        String urls = System.getenv("WEFT_URL");
        String tls = System.getenv("WEFT_TLS_DIR");
        var options = new WeftOptions(new Values());
        options = tls == null || tls.isBlank() ? options : options.withTlsDir(Path.of(tls));
        return urls == null || urls.isBlank() ? options : options.withUrls(urls);
    }

    /** URLs such as {@code ipc:///dev/shm/weft} or {@code tcp://host:port}, separated by commas, the best first. */
    public WeftOptions withUrls(String urls) {
        return with(copy -> copy.urls = urls);
    }

    /**
     * Uses mutual TLS on every URL but {@code ipc://}, with the PEM files {@code ca.crt}, {@code tls.crt} and {@code tls.key}
     * there, or with a directory from {@code weft keygen}. They are read again for each new link. By default there is no TLS.
     */
    public WeftOptions withTlsDir(Path directory) {
        return with(copy -> copy.tlsDir = Objects.requireNonNull(directory));
    }

    /** What the broker's log calls this client: up to 64 bytes. By default it is made from the process id, or in a container the host name. */
    public WeftOptions withName(String name) {
        Identity.requireName(name);
        return with(copy -> copy.name = name);
    }

    /** How long to wait for each URL. The default is 10 s. */
    public WeftOptions withConnectTimeout(Duration timeout) {
        return with(copy -> copy.connectTimeout = Timeouts.require(timeout));
    }

    /**
     * How long a single publish may wait. The default of 60 s outlasts the broker's default stall limit, so that a stuck
     * subscriber fails and its publishers do not.
     */
    public WeftOptions withPublishTimeout(Duration timeout) {
        return with(copy -> copy.publishTimeout = Timeouts.require(timeout));
    }

    /** How long a request waits for its reply, and a stream of replies for a responder to begin. The default is 10 s. */
    public WeftOptions withRequestTimeout(Duration timeout) {
        return with(copy -> copy.requestTimeout = Timeouts.require(timeout));
    }

    /**
     * How long the client tries to reconnect before it gives up and fails everything. Zero turns reconnection off. The
     * default is the longest: a year.
     */
    public WeftOptions withReconnectLimit(Duration limit) {
        return with(copy -> copy.reconnectLimit = limit.isZero() ? limit : Timeouts.require(limit));
    }

    /** How long {@code drain} waits for open work, and {@code close} for its flush while no message leaves. The default is 60 s. */
    public WeftOptions withCloseTimeout(Duration timeout) {
        return with(copy -> copy.closeTimeout = Timeouts.require(timeout));
    }

    /**
     * The heap that waiting messages may take: a quarter for single publishes, a quarter for small received messages and
     * half for large ones. One message that is larger than its share is still let through. At least 1 MiB; the default is
     * 256 MiB.
     */
    public WeftOptions withMemoryBudget(long bytes) {
        if (bytes < MIB) {
            throw new IllegalArgumentException("The memory budget is " + bytes + " bytes. Make it 1 MiB or more.");
        }
        return with(copy -> copy.memoryBudgetBytes = bytes);
    }

    /** The default is {@code BALANCED}. */
    public WeftOptions withProfile(Profile profile) {
        return with(copy -> copy.profile = Objects.requireNonNull(profile));
    }

    /** Pins the polling thread to the processor with this number; -1, the default, pins nothing. A failure to pin is logged. */
    public WeftOptions withCore(int core) {
        return with(copy -> copy.core = new Polling(false, core).core());
    }

    /**
     * Runs subscribers, responders and the callbacks of requests on the polling thread, which spares each message a hand-off. They
     * must not block: while one runs, the client does nothing else.
     */
    public WeftOptions withInlineHandlers(boolean inline) {
        return with(copy -> copy.inlineHandlers = inline);
    }

    /** Whether the client takes part in direct lanes, as it does by default. Without, all its routes stay with the broker. */
    public WeftOptions withLanes(boolean lanes) {
        return with(copy -> copy.lanes = lanes);
    }

    /**
     * Makes {@code connect} return at once. The client then keeps trying as it does after a lost connection: publishes wait, and
     * subscriptions become active later. {@link Weft#events} says why it has no broker yet.
     */
    public WeftOptions withWaitForBroker(boolean wait) {
        return with(copy -> copy.waitForBroker = wait);
    }

    /**
     * Whether a shutdown hook flushes the client, and reports what is unsent. It does by default. Turn it off if a hook of
     * your own drains or closes the client: hooks run together, so this one would report what yours goes on to send.
     */
    public WeftOptions withFlushAtExit(boolean flush) {
        return with(copy -> copy.flushAtExit = flush);
    }

    /** Keeps the meters {@code weft.client.*} in this registry. By default there are none. */
    public WeftOptions withMetrics(MeterRegistry registry) {
        return with(copy -> copy.metrics = Objects.requireNonNull(registry));
    }

    /**
     * Observes publishes, requests, responders and {@link Messages#process}, which with a tracer carries traces from
     * service to service. By default nothing is observed.
     */
    public WeftOptions withObservations(ObservationRegistry registry) {
        return with(copy -> copy.observations = Objects.requireNonNull(registry));
    }

    @Internal
    public boolean waitsForBroker() {
        return values.waitForBroker;
    }

    @Internal
    public boolean flushesAtExit() {
        return values.flushAtExit;
    }

    @Internal
    public Optional<Path> tlsDir() {
        return Optional.ofNullable(values.tlsDir);
    }

    @Internal
    public Optional<MeterRegistry> metrics() {
        return Optional.ofNullable(values.metrics);
    }

    @Internal
    public Optional<ObservationRegistry> observations() {
        return Optional.ofNullable(values.observations);
    }

    @Internal
    public Profile profile() {
        return values.profile;
    }

    @Internal
    public int core() {
        return values.core;
    }

    @Internal
    public boolean hasInlineHandlers() {
        return values.inlineHandlers;
    }

    @Internal
    public boolean hasLanes() {
        return values.lanes;
    }

    /** Those of {@link #withUrls}, or else the default. */
    public String urls() {
        return values.urls;
    }

    /** That of {@link #withName}, or else the default. */
    public String name() {
        return values.name;
    }

    @Internal
    public Duration connectTimeout() {
        return values.connectTimeout;
    }

    @Internal
    public Duration publishTimeout() {
        return values.publishTimeout;
    }

    @Internal
    public Duration closeTimeout() {
        return values.closeTimeout;
    }

    @Internal
    public Duration requestTimeout() {
        return values.requestTimeout;
    }

    @Internal
    public Duration reconnectLimit() {
        return values.reconnectLimit;
    }

    @Internal
    public long memoryBudgetBytes() {
        return values.memoryBudgetBytes;
    }

    private WeftOptions with(Consumer<Values> change) {
        Values copy = values.copy();
        change.accept(copy);
        return new WeftOptions(copy);
    }

    /** Every container's process is number 1, and its host is named after its pod. */
    private static String defaultName() {
        long pid = ProcessHandle.current().pid();
        String host = System.getenv("HOSTNAME");
        return pid == 1 && host != null && host.matches("[\\w.-]{1,64}") ? host : "pid-" + pid;
    }
}
