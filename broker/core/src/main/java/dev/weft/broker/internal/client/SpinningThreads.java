package dev.weft.broker.internal.client;

import dev.weft.fabric.Loggers;
import dev.weft.fabric.Polling;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;

/** Counts the threads on this host that never sleep, and warns when they outnumber its cores. */
public final class SpinningThreads {
    private static final System.Logger LOG = Loggers.of(SpinningThreads.class);

    private final Set<Client> clients = new HashSet<>();
    private final int own;

    /** A process may be confined to some of the cores, so this is the most that any has reported. */
    private int cores = Runtime.getRuntime().availableProcessors();

    public SpinningThreads(boolean brokerSpins) {
        own = brokerSpins ? 1 : 0;
    }

    public void add(Client client, int itsCores) {
        cores = Math.max(cores, itsCores);
        if (clients.add(client) && clients.size() + own > cores) {
            LOG.log(Level.WARNING, Polling.crowded(clients.size() + own, cores));
            client.control().crowded(clients.size() + own, cores);
        }
    }

    public void remove(Client client) {
        clients.remove(client);
    }
}
