package dev.weft.spring.internal;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.Text;
import dev.weft.spring.WeftListeners.State;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import reactor.core.publisher.Mono;

/** Runs the listeners while the context runs, knows how they and the connection are, and drains when the context closes. */
public final class WeftLifecycle implements SmartLifecycle, DisposableBean {
    /**
     * Stops after the web server and the task executors, whose work may still need Weft, and before the connection factories
     * of phase 0, which listeners may still need.
     */
    public static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1024;

    private static final Log LOG = LogFactory.getLog(Weft.class);

    private final Weft weft;
    private final WeftOptions options;
    private final DeclaredStreams streams;
    private final Containers listeners;
    private final BooleanSupplier isClosing;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable ConnectionEvent latestEvent;
    private volatile boolean hasStarted;
    private volatile boolean running;
    private volatile boolean draining;

    /** The last argument tells whether the context is being closed, and not just stopped or paused. */
    public WeftLifecycle(
            Weft weft, WeftOptions options, DeclaredStreams streams, Containers listeners, BooleanSupplier isClosing) {
        this.weft = weft;
        this.options = options;
        this.streams = streams;
        this.listeners = listeners;
        this.isClosing = isClosing;
    }

    /** With a broker, returns once what is published reaches the listeners. Without one, it returns as soon as that is known. */
    @Override
    public void start() {
        if (!hasStarted) {
            hasStarted = true;
            weft.events().subscribe(this::onEvent, error -> onClientEnded(), this::onClientEnded);
        }
        if (!streams.isEmpty()) {
            streams.start();
            awaitUnlessWithoutBroker(streams.tried());
            streams.requireNoneRefused();
        }
        if (!listeners.isEmpty()) {
            keepJvmAlive();
        }
        CompletableFuture<Void> settled = listeners.setStarted(true);
        running = true;
        awaitUnlessWithoutBroker(Mono.fromFuture(settled, true));
    }

    /**
     * A context that is only stopped or paused, as in the cache of Spring's tests, keeps its client. It blocks, so that it is the close timeout
     * that limits the wait and not the shorter one of the phase.
     */
    @Override
    public void stop() {
        running = false;
        if (isClosing.getAsBoolean()) {
            destroy();
            return;
        }
        streams.stop();
        Mono.fromFuture(listeners.setStarted(false), true)
                .timeout(
                        options.closeTimeout(),
                        Mono.fromRunnable(
                                () -> LOG.error(
                                        "The listeners " + inState(State.PAUSING)
                                                + " did not finish their calls in time. Look for a stuck one, or raise weft.close-timeout.")))
                .block();
        stopped.complete(null);
    }

    @Override
    public void destroy() {
        draining = true;
        running = false;
        streams.stop();
        try {
            if (hasStarted && !ended.isDone()) {
                weft.drain(Mono.fromFuture(listeners.setStarted(false), true)).block();
            }
        } catch (WeftException e) {
            LOG.error("Weft did not stop gracefully. " + e.getMessage());
        } finally {
            listeners.close();
            ended.complete(null);
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    boolean isReady() {
        return running
                && weft.isConnected()
                && streams.missing().isEmpty()
                && inState(State.INACTIVE).isEmpty();
    }

    /** Whether only a restart can help. */
    boolean isBroken() {
        return ended.isDone() && !draining;
    }

    /** What the health endpoint shows. */
    Map<String, Object> details() {
        var details = new LinkedHashMap<String, Object>();
        ConnectionEvent event = latestEvent;
        if (event != null) {
            details.put("url", event.url());
            if (event.type() == ConnectionEvent.Type.DISCONNECTED) {
                details.put("error", event.detail());
            } else {
                details.put("broker", event.broker());
            }
        }
        details.put("inactiveListeners", inState(State.INACTIVE));
        details.put("pausedListeners", inState(State.PAUSING, State.PAUSED));
        details.put("missingStreams", streams.missing());
        details.values().removeIf(List.of()::equals);
        return details;
    }

    private List<String> inState(State... wanted) {
        return listeners.states().entrySet().stream()
                .filter(listener -> List.of(wanted).contains(listener.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void awaitUnlessWithoutBroker(Mono<Void> step) {
        Mono<Void> lacksBroker = weft.events()
                .any(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                .then();
        Mono.firstWithSignal(weft.events().next().then(step), lacksBroker)
                .timeout(options.connectTimeout(), Mono.empty())
                .block();
    }

    private void onEvent(ConnectionEvent event) {
        latestEvent = event;
        if (event.type() == ConnectionEvent.Type.DISCONNECTED) {
            LOG.warn("Weft has no broker. " + Text.printable(event.detail()));

        } else {
            LOG.info("Weft is connected to " + Text.quoted(event.broker()) + " at " + Text.printable(event.url()));
        }
    }

    private void onClientEnded() {
        if (!draining) {
            streams.stop();
            LOG.error("The Weft client has given up or was closed, so nothing more is received. Restart the service.");
            ended.complete(null);
        }
    }

    /** The client's threads are daemons, and a service with no web server has no others. */
    private void keepJvmAlive() {
        stopped = new CompletableFuture<>();
        var thread = new Thread(CompletableFuture.anyOf(stopped, ended)::join, "weft-keep-alive");
        thread.setDaemon(false);
        thread.start();
    }
}
