package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Words.shell;

import dev.weft.fabric.openmx.api.MxSending;
import java.util.ArrayList;
import java.util.Optional;

/** The tuning of docs/operating/open-mx.md. */
final class TuningCheck {
    static final String MTU = "mtu";
    static final String COALESCING = "coalescing";
    static final String QUEUES = "queues";
    static final String SENDING = "sending";

    private static final int MIN_MTU = 576;
    private static final int BEST_MTU = 9000;
    private static final int BEST_RING = 4096;
    private static final long BEST_SEND_BUFFER = 2 * Words.MIB;

    private TuningCheck() {}

    static Finding mtu(Nic nic, Account user) {
        String has = nic.name() + " has an MTU of " + nic.mtu();
        String set = user.asRoot("ip link set dev " + shell(nic.name()) + " mtu ");
        if (nic.mtu() < MIN_MTU) {
            return Finding.failure(MTU, has + ", and Open-MX needs " + MIN_MTU + ".", "Raise it:")
                    .by(set + 1500);
        }
        if (nic.mtu() < BEST_MTU) {
            return Finding.warning(
                            MTU,
                            has + ". Large messages are faster at " + BEST_MTU + ".",
                            "If every switch and host of the segment takes such frames:")
                    .by(set + BEST_MTU);
        }
        return Finding.ok(MTU, has + ".");
    }

    /** The doctor's own endpoint gets the AF_XDP socket only if no broker has it. */
    static Finding sending(String name, MxSending own, boolean hasBroker) {
        if (own.way() == MxSending.Way.XDP && hasBroker) {
            return Finding.warning(
                    SENDING,
                    "The broker sends on " + name + " through a packet socket, though the faster AF_XDP is free.",
                    "Its log says why. A low 'ulimit -l' is the usual cause.");
        }
        return Finding.ok(
                SENDING,
                switch (own.way()) {
                    case XDP ->
                        "A broker with this user's limits will send on " + name + " through AF_XDP, the faster way.";
                    case XDP_TAKEN ->
                        (hasBroker ? "The broker, or another process," : "Another process") + " sends on " + name
                                + " through AF_XDP. Further ones use a packet socket.";
                    case PACKET_SOCKET ->
                        "Frames leave " + name + " through a packet socket, and not through AF_XDP. " + own.obstacle();
                });
    }

    static Finding coalescing(Nic nic, Account user) {
        Nic.Coalescing now = nic.coalescing();
        if (now == null) {
            return Finding.notChecked(
                    COALESCING, nic.name() + " has no such setting. If it is virtual, check the NIC under it.");
        }
        // A driver refuses settings that it does not have, so only those that are in effect are named.
        var seen = new ArrayList<String>();
        var wanted = new ArrayList<String>();
        if (now.adaptive()) {
            seen.add("adaptive-rx on");
            wanted.add("adaptive-rx off");
        }
        if (now.micros() > 0) {
            seen.add("rx-usecs " + now.micros());
            wanted.add("rx-usecs 0");
        }
        if (now.frames() > 1) {
            seen.add("rx-frames " + now.frames());
            wanted.add("rx-frames 1");
        }
        if (seen.isEmpty()) {
            return Finding.ok(COALESCING, nic.name() + " passes each frame on at once.");
        }
        return Finding.warning(
                        COALESCING,
                        nic.name() + " holds frames back (" + Words.list(seen) + "), which adds to every round trip.",
                        "Turn that off, at the cost of more interrupts:")
                .by(user.asRoot("ethtool -C " + shell(nic.name()) + " " + String.join(" ", wanted)));
    }

    static Finding ring(Nic nic, Account user) {
        Nic.Ring ring = nic.ring();
        if (ring == null) {
            return Finding.notChecked(QUEUES, nic.name() + " has no receive ring to size.");
        }
        int wanted = Math.min(BEST_RING, ring.maxFrames());
        String has = "The receive ring of " + nic.name() + " holds " + ring.frames() + " frames";
        return ring.frames() >= wanted
                ? Finding.ok(QUEUES, has + ".")
                : Finding.warning(QUEUES, has + ", so a burst may be dropped.", "Enlarge it:")
                        .by(user.asRoot("ethtool -G " + shell(nic.name()) + " rx " + wanted));
    }

    static Finding sendBuffer(Optional<Long> maxBytes, Account user) {
        if (maxBytes.isEmpty()) {
            return Finding.notChecked(QUEUES, "net.core.wmem_max cannot be read here. Check it on the host.");
        }
        String is = "net.core.wmem_max is " + maxBytes.get();
        return maxBytes.get() >= BEST_SEND_BUFFER
                ? Finding.ok(QUEUES, is + ".")
                : Finding.warning(
                                QUEUES,
                                is + ", too little for a full window of frames.",
                                "Raise it on the host, before the broker starts:")
                        .by(user.asRoot("sysctl -w net.core.wmem_max=" + BEST_SEND_BUFFER));
    }
}
