package dev.weft.streams.simulation;

import dev.weft.streams.cluster.ClusterSettings;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.loop.Mesh;
import dev.weft.streams.loop.WallClock;
import dev.weft.streams.node.StoreNode;
import dev.weft.streams.state.Storage;
import java.io.IOException;
import java.nio.file.Path;
import org.agrona.CloseHelper;

/** A real {@link StoreNode} with a simulated disk, clock and network. It starts again by itself after a crash. */
final class Machine {
    private static final Path DATA = Path.of("/");
    private static final long START_MS = 1_800_000_000_000L;

    FaultyDisk disk;

    private final Agenda agenda;
    private final Network network;
    private final Consensus consensus;
    private final Limits limits;
    private final int place;
    private Loop loop;
    private Network.Port port;
    private StoreNode node;
    private Consensus.Member member;
    private long dueNs;

    /** Without a consensus it is no storage broker. */
    Machine(Agenda agenda, Network network, Consensus consensus, Limits limits, int place) {
        this.agenda = agenda;
        this.network = network;
        this.consensus = consensus;
        this.limits = limits;
        this.place = place;
        disk = new FaultyDisk(agenda, this::run);
        agenda.at(0, this::start);
    }

    void crash(boolean losesPower) {
        if (loop != null) {
            loop = null;
            port.close();
            CloseHelper.close(member);
            member = null;
            disk.onCrash(losesPower);
            agenda.within(600, this::start);
        }
    }

    void stop() {
        run(() -> {
            CloseHelper.close(member);
            node.close();
            crash(false);
        });
    }

    void replaceDisk() {
        crash(false);
        disk = new FaultyDisk(agenda, this::run);
        consensus.wipe(place);
    }

    void setCutOff(boolean cut) {
        port.setCutOff(cut);
        if (member != null) {
            member.setCutOff(cut);
        }
    }

    private void start() {
        var started = new Loop(() -> agenda.nowNs, () -> wakeIn(agenda.random.nextLong(Agenda.MS)));
        loop = started;
        dueNs = Long.MAX_VALUE;
        port = network.attach("store-" + place);
        run(() -> {
            try {
                node = new StoreNode(
                        DATA,
                        Storage.of(disk, limits, new WallClock(() -> START_MS + agenda.nowNs / Agenda.MS, started)),
                        new Mesh(port, started),
                        agenda.random,
                        consensus == null
                                ? null
                                : new StoreNode.Membership(
                                        new ClusterSettings(Consensus.NAMES, place, DATA, DATA, 1),
                                        replica -> member = consensus.start(place, replica)));
                node.start(this::onStarted);
            } catch (IOException e) {
                onStarted(e);
            }
        });
    }

    /** Only a disk that fails may keep it from starting. */
    private void onStarted(Exception failure) {
        if (failure != null && String.valueOf(failure.getMessage()).matches("No space.*|Input/output.*")) {
            throw new FaultyDisk.Crash();
        } else if (failure != null) {
            throw new AssertionError("The store does not start", failure);
        }
    }

    private void run(Runnable step) {
        try {
            if (loop != null) {
                step.run();
                long idleNs = loop == null ? Long.MAX_VALUE : loop.idleNs();
                // A slice of work takes time, in which requests arrive.
                wakeIn(idleNs == 0 ? agenda.random.nextLong(Agenda.MS) : idleNs);
            }
        } catch (FaultyDisk.Crash crash) {
            crash(!agenda.oneIn(3));
        }
    }

    private void wakeIn(long delayNs) {
        if (delayNs < dueNs - agenda.nowNs && delayNs < Long.MAX_VALUE / 4) {
            long atNs = agenda.nowNs + delayNs + 1000;
            dueNs = atNs;
            agenda.at(atNs, () -> {
                if (dueNs == atNs) {
                    dueNs = Long.MAX_VALUE;
                    run(() -> loop.doWork());
                }
            });
        }
    }
}
