package dev.weft.server;

import dev.weft.broker.Broker;
import dev.weft.broker.LatencyListener;
import dev.weft.broker.Permission;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.OpenFiles;
import dev.weft.nats.NatsGateway;
import dev.weft.streams.StoreException;
import dev.weft.streams.StreamStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** The main broker and the partitions, which start and stop together. */
final class Brokers implements AutoCloseable {
    private final List<NamedBroker> running = new ArrayList<>();
    private final Map<String, StoreWatch> stores = new HashMap<>();
    private final Map<String, LiveAccess> access = new HashMap<>();
    private volatile boolean stopping;

    private Brokers() {}

    /** Starts all or none. The main broker goes first, so that it gets the Open-MX endpoint at which clients expect it. */
    static Brokers start(List<PartitionSettings> all, Function<String, LatencyListener> listeners) {
        requireHeap(all);
        for (PartitionSettings each : all.reversed()) {
            if (!each.isMain() || each.group().isPresent()) {
                onBehalfOf(each, () -> {
                    each.directories().forEach(directory -> SharedDirectory.prepare(directory, each.group()));
                });
            }
        }
        var brokers = new Brokers();
        try {
            for (PartitionSettings each : ClientLimits.fit(all, OpenFiles.ofThisProcess())) {
                onBehalfOf(each, () -> brokers.running.add(brokers.startOne(each, listeners.apply(each.name()))));
            }
            brokers.running.forEach(brokers::watch);
            return brokers;
        } catch (RuntimeException e) {
            brokers.close();
            throw e;
        }
    }

    List<NamedBroker> all() {
        return List.copyOf(running);
    }

    /** By partition. */
    Map<String, StoreWatch> stores() {
        return Map.copyOf(stores);
    }

    List<Permission> permissionsOf(String partition) {
        return Objects.requireNonNull(access.get(partition)).permissions();
    }

    /** Takes the permissions and NATS users of those that run, and returns whether any have changed. */
    boolean reload(List<PartitionSettings> all) {
        var fresh = new LinkedHashMap<LiveAccess, PartitionSettings>();
        all.stream()
                .filter(each -> access.containsKey(each.name()))
                .forEach(each -> fresh.put(access.get(each.name()), each));
        fresh.forEach(LiveAccess::requireReloadable);
        boolean hasChanged = false;
        for (var each : fresh.entrySet()) {
            hasChanged |= each.getKey().reload(each.getValue());
        }
        return hasChanged;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Completes once all have met their peers. */
    CompletableFuture<Void> ready() {
        return CompletableFuture.allOf(running.stream()
                .map(each -> each.broker().ready().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Runs the action once one of them has stopped or failed. */
    void onAnyEnd(Runnable action) {
        for (NamedBroker each : running) {
            var _ = each.broker().stopped().whenComplete((_, _) -> action.run());
        }
    }

    void requireNoFailure() {
        for (NamedBroker each : running) {
            try {
                each.broker().stopped().toCompletableFuture().getNow(null);
            } catch (CompletionException e) {
                Throwable cause = LogLines.rootCause(e);
                StackTraceElement[] trace = cause.getStackTrace();
                String who = each.partition().equals(NamedBroker.MAIN) ? "The broker" : "Partition " + each.partition();
                throw ServerException.failure(
                        who + " failed with " + cause + (trace.length > 0 ? " in " + trace[0] : "")
                                + ". Start it again, and report this.",
                        e);
            }
        }
    }

    /** All drain at once, so that the stop takes as long as the slowest. */
    @Override
    public void close() {
        stopping = true;
        stores.values().forEach(StoreWatch::close);
        try (var threads = Executors.newThreadPerTaskExecutor(
                Thread.ofPlatform().name("weft-stop").factory())) {
            running.forEach(each -> threads.execute(() -> LogLines.within(each.partition(), () -> stop(each))));
        }
    }

    private void watch(NamedBroker named) {
        var rows = new ConsumerRows(named.broker()::onConsumers);
        named.store()
                .ifPresent(
                        store -> stores.put(named.partition(), new StoreWatch(store::status, rows, System::nanoTime)));
    }

    private NamedBroker startOne(PartitionSettings settings, LatencyListener latencies) {
        // No method reference, which would load the gateway's classes in every broker.
        NatsGateway gateway =
                settings.nats().isPresent() ? new NatsGateway(settings.nats().get()) : null;
        Broker broker =
                Broker.start(settings.broker(), latencies, settings.store().isPresent(), gateway);
        try {
            access.put(settings.name(), new LiveAccess(broker, gateway, settings));
            settings.directories().stream().findFirst().ifPresent(directory -> DebtNote.keep(broker, directory));
            return new NamedBroker(
                    settings.name(),
                    broker,
                    settings.store().map(store -> StreamStore.start(broker, store)),
                    Optional.ofNullable(gateway));
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
    }

    /** The store goes first, since its last answers pass through the broker. */
    private static void stop(NamedBroker named) {
        try (Broker _ = named.broker()) {
            named.store().ifPresent(StreamStore::close);
        }
    }

    private static void onBehalfOf(PartitionSettings settings, Runnable step) {
        try {
            LogLines.within(settings.name(), step);
        } catch (FabricException | IllegalArgumentException | ServerException | StoreException e) {
            throw ServerException.failure(
                    (settings.isMain() ? "" : "Partition " + settings.name() + ": ") + e.getMessage(), e);
        }
    }

    /** A broker checks its own budget in the same way, but knows of no other. */
    private static void requireHeap(List<PartitionSettings> all) {
        long budgetsMib = all.stream()
                .mapToLong(each -> each.broker().memoryBudgetBytes() >> 20)
                .sum();
        long heapMib = Runtime.getRuntime().maxMemory() >> 20;
        if (all.size() > 1 && budgetsMib > heapMib * 3 / 4) {
            throw ServerException.failure(
                    "The memory-budget of the main broker and those of the partitions add up to %d MiB, more than three quarters of this JVM's heap of %d MiB. Lower some, or start the JVM with -Xmx%dm."
                            .formatted(budgetsMib, heapMib, budgetsMib * 2),
                    null);
        }
    }
}
