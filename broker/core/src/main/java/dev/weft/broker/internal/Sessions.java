package dev.weft.broker.internal;

import dev.weft.broker.internal.client.Client;
import dev.weft.broker.internal.endpoint.ClientEndpoint;
import dev.weft.broker.internal.session.SessionEndpoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Runs the sessions of clients and peers, and clears up after those that end. A cycle visits only those that have work. Where there are many
 * clients, the idle ones on routed links become dormant, and then cost no tick and no ping either. So do the idle peers of a large mesh.
 */
final class Sessions {
    private static final int MOST_WITHOUT_DORMANCY = 128;
    private static final int IDLE_TICKS_TO_DOZE = 10;

    private final Set<ClientEndpoint> clients = new LinkedHashSet<>();
    private final List<Entry> busy = new ArrayList<>();
    private final List<Entry> ticked = new ArrayList<>();

    private final class Entry implements Runnable {
        final SessionEndpoint endpoint;
        boolean isTicked;
        boolean isClosed;
        int idleTicks;

        Entry(SessionEndpoint endpoint) {
            this.endpoint = endpoint;
        }

        /** Its session has work. */
        @Override
        public void run() {
            idleTicks = 0;
            busy.add(this);
            if (!isTicked) {
                isTicked = true;
                ticked.add(this);
            }
        }
    }

    void add(SessionEndpoint endpoint) {
        if (endpoint instanceof ClientEndpoint client) {
            clients.add(client);
        }
        new Entry(endpoint).run();
    }

    Collection<ClientEndpoint> clients() {
        return clients;
    }

    int clientCount() {
        return clients.size();
    }

    /** Allocates nothing, since it is asked at every tick. */
    boolean anyAwaitsReport() {
        for (int i = 0; i < ticked.size(); i++) {
            if (ticked.get(i).endpoint instanceof Client client && client.awaitsReport) {
                return true;
            }
        }
        return false;
    }

    /** Whether any session still has a link. */
    boolean anyConnected() {
        return Stream.concat(clients.stream(), ticked.stream().map(entry -> entry.endpoint))
                .anyMatch(each -> each.session().link() != null);
    }

    int drainQueues() {
        int work = 0;
        for (int i = 0; i < busy.size(); i++) {
            work += busy.get(i).endpoint.drainQueues();
        }
        return work;
    }

    int doWork() {
        int work = 0;
        int kept = 0;
        for (int i = 0; i < busy.size(); i++) {
            Entry entry = busy.get(i);
            SessionEndpoint endpoint = entry.endpoint;
            work += endpoint.doWork();
            String endReason = endpoint.session().endReason();
            if (endReason != null) {
                entry.isClosed = endpoint.close(endReason);
                work++;
            }
            if (entry.isClosed) {
                if (endpoint instanceof ClientEndpoint client) {
                    clients.remove(client);
                }
            } else if (endReason != null || endpoint.isBusy()) {
                busy.set(kept++, entry);
            } else {
                endpoint.session().onNextWork(entry);
            }
        }
        while (busy.size() > kept) {
            busy.remove(busy.size() - 1);
        }
        return work;
    }

    void tick(long nowNs, long elapsedNs, boolean memoryExhausted) {
        for (int i = 0; i < ticked.size(); i++) {
            if (!ticked.get(i).isClosed) {
                tick(ticked.get(i), nowNs, elapsedNs, memoryExhausted);
            }
        }
        ticked.removeIf(entry -> {
            entry.isTicked = !entry.isClosed && !entry.endpoint.session().isDormant();
            return !entry.isTicked;
        });
    }

    private void tick(Entry entry, long nowNs, long elapsedNs, boolean memoryExhausted) {
        SessionEndpoint endpoint = entry.endpoint;
        endpoint.tick(nowNs, elapsedNs, memoryExhausted);
        if (endpoint.isBusy()) {
            endpoint.session().wake();
        } else if (++entry.idleTicks >= IDLE_TICKS_TO_DOZE
                && (endpoint.isPeer() || clients.size() > MOST_WITHOUT_DORMANCY)
                && endpoint.mayDoze()) {
            endpoint.session().tryDoze();
        }
    }
}
