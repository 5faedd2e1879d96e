package dev.weft.spring.internal;

import dev.weft.client.ConnectionEvent;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import reactor.core.publisher.Mono;

/** Starts the listeners with the application, knows how they and the connection are, and drains at the end. */
public final class WeftLifecycle implements SmartInitializingSingleton, SmartLifecycle, DisposableBean {
    /**
     * Stops after the web server and the task executors, whose work may still need Weft, and before the connection factories
     * of phase 0, which listeners may still need.
     */
    private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1024;

    private static final Log LOG = LogFactory.getLog(Weft.class);

    private final Weft weft;
    private final Duration patience;
    private final DeclaredStreams streams;
    private final ListenerFinder finder;
    private final CompletableFuture<Void> lacksBroker = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile List<Listener> listeners = List.of();
    private volatile @Nullable ConnectionEvent latestEvent;
    private volatile boolean running;
    private volatile boolean stopping;

    public WeftLifecycle(Weft weft, Duration patience, DeclaredStreams streams, ListenerFinder finder) {
        this.streams = streams;
        this.weft = weft;
        this.patience = patience;
        this.finder = finder;
    }

    @Override
    public void afterSingletonsInstantiated() {
        listeners = finder.find(weft, streams);
    }

    /** With a broker, returns once what is published reaches the listeners. Without one, it returns as soon as that is known. */
    @Override
    public void start() {
        if (stopping) {
            throw new IllegalStateException(
                    "Weft was closed when this application context stopped. Make a new context instead of restarting it.");
        }
        running = true;

        weft.events().subscribe(this::onEvent, error -> onClientEnded(), this::onClientEnded);
        if (!streams.missing().isEmpty()) {
            streams.start();
            awaitUnlessWithoutBroker(streams.tried());
            streams.requireNoneRefused();
        }
        if (!listeners.isEmpty()) {
            listeners.forEach(Listener::start);
            keepJvmAlive();
        }
        awaitUnlessWithoutBroker(
                Mono.when(listeners.stream().map(Listener::settled).toList()));
    }

    /** Blocks, so that it is the close timeout that limits the drain and not the shorter one of the phase. */
    @Override
    public void stop() {
        stopping = true;
        streams.stop();
        try {
            if (!ended.isDone()) {
                weft.drain(Mono.when(listeners.stream().map(Listener::finish).toList()))
                        .block();
            }
        } catch (WeftException e) {
            LOG.error("Weft did not stop gracefully. " + e.getMessage());
        } finally {
            destroy();
        }
    }

    @Override
    public void destroy() {
        stopping = true;
        running = false;
        streams.stop();
        listeners.forEach(Listener::close);
        ended.complete(null);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Spring's tests pause the contexts that they cache, and a drain cannot be undone. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }

    boolean isReady() {
        return running
                && !stopping
                && weft.isConnected()
                && streams.missing().isEmpty()
                && listeners.stream().allMatch(Listener::isActive);
    }

    /** Whether only a restart can help. */
    boolean isBroken() {
        return ended.isDone() && !stopping;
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
        List<String> inactive = inactiveListeners();
        if (!inactive.isEmpty()) {
            details.put("inactiveListeners", inactive);
        }
        List<String> missing = streams.missing();
        if (!missing.isEmpty()) {
            details.put("missingStreams", missing);
        }
        return details;
    }

    private List<String> inactiveListeners() {
        return listeners.stream()
                .filter(listener -> !listener.isActive())
                .map(Listener::name)
                .distinct()
                .toList();
    }

    private void awaitUnlessWithoutBroker(Mono<Void> step) {
        Mono.firstWithSignal(weft.events().next().then(step), Mono.fromFuture(lacksBroker, true))
                .timeout(patience, Mono.empty())
                .block();
    }

    private void onEvent(ConnectionEvent event) {
        latestEvent = event;
        if (event.type() == ConnectionEvent.Type.DISCONNECTED) {
            LOG.warn("Weft has no broker. " + Text.printable(event.detail()));
            lacksBroker.complete(null);
        } else {
            LOG.info("Weft is connected to " + Text.quoted(event.broker()) + " at " + Text.printable(event.url()));
        }
    }

    private void onClientEnded() {
        if (!stopping) {
            LOG.error("The Weft client has given up or was closed, so nothing more is received. Restart the service.");
            ended.complete(null);
        }
    }

    /** The client's threads are daemons, and a service with no web server has no others. */
    private void keepJvmAlive() {
        var thread = new Thread(ended::join, "weft-keep-alive");
        thread.setDaemon(false);
        thread.start();
    }
}
