package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Poller;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A fabric's stations, one for each provider and local address in use, which is one in all on most hosts. Each is opened on a thread
 * of its own, since loading libfabric and setting up a device take longer than a poll may.
 */
final class Stations implements AutoCloseable {
    private final Map<Place, CompletableFuture<Station>> byPlace = new HashMap<>();
    private final List<Station> polled = new ArrayList<>();
    private final Poller poller;
    private final FabricCounters counters;
    private final int imposedMrMode;

    private record Place(String provider, InetAddress local) {}

    Stations(Poller poller, FabricCounters counters, int imposedMrMode) {
        this.poller = poller;
        this.counters = counters;
        this.imposedMrMode = imposedMrMode;
    }

    /** Returns null while it is being opened, and wakes the poller afterwards. A failure is thrown once, and then tried again. */
    @Nullable
    Station find(String provider, InetAddress local) {
        var place = new Place(provider, local);
        return opening(place).isDone() ? take(place) : null;
    }

    void openNow(String provider, InetAddress local) {
        take(new Place(provider, local));
    }

    int poll(long nowNs) {
        int work = 0;
        for (int i = 0; i < polled.size(); i++) {
            work += polled.get(i).poll(nowNs);
        }
        return work;
    }

    /** The first that has failed, which is forgotten here. The caller ends its links and closes it. */
    @Nullable
    Station takeFailed() {
        for (int i = 0; i < polled.size(); i++) {
            if (polled.get(i).failure() != null) {
                Station failed = polled.remove(i);
                byPlace.values()
                        .removeIf(each -> each.state() == Future.State.SUCCESS && failed.equals(each.resultNow()));
                return failed;
            }
        }
        return null;
    }

    @Override
    public void close() {
        byPlace.values()
                .forEach(opening ->
                        CloseHelper.close(opening.exceptionally(_ -> null).join()));
        byPlace.clear();
        polled.clear();
    }

    private CompletableFuture<Station> opening(Place place) {
        return byPlace.computeIfAbsent(place, _ -> {
            var opening = CompletableFuture.supplyAsync(
                    () -> Station.open(place.provider, place.local, imposedMrMode, counters),
                    Thread.ofPlatform().name("weft-ofi-opener").daemon()::start);
            var _ = opening.whenComplete((_, _) -> poller.wake());
            return opening;
        });
    }

    private Station take(Place place) {
        try {
            Station station = opening(place).join();
            if (!polled.contains(station)) {
                polled.add(station);
            }
            return station;
        } catch (CompletionException e) {
            byPlace.remove(place);
            throw e.getCause() instanceof FabricException cause
                    ? cause
                    : new FabricException("Cannot use libfabric: " + e.getCause() + ". Run 'weft doctor'.", e);
        }
    }
}
