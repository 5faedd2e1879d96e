package dev.weft.benchmarks;

import java.util.Locale;

/** A system and where it runs: a row of the tables. */
enum Case {
    WEFT_IPC("One host", "Weft, Aeron IPC"),
    NATS_LOCAL("One host", "NATS, loopback"),
    WEFT_OMX("Two hosts", "Weft, Open-MX"),
    WEFT_TCP("Two hosts", "Weft, TCP"),
    NATS_ROUTED("Two hosts", "NATS, routed");

    private final String where;
    private final String system;

    Case(String where, String system) {
        this.where = where;
        this.system = system;
    }

    String title() {
        return where + ": " + system;
    }

    /** What the ratios are taken against. */
    Case baseline() {
        return switch (this) {
            case WEFT_IPC, NATS_LOCAL -> NATS_LOCAL;
            case WEFT_OMX, WEFT_TCP, NATS_ROUTED -> NATS_ROUTED;
        };
    }

    /** As it is written on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
