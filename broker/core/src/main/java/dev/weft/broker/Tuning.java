package dev.weft.broker;

import dev.weft.fabric.Polling;

/**
 * What a broker may spend on speed.
 *
 * @param lanes whether busy routes on this host get direct lanes
 */
public record Tuning(Polling polling, boolean lanes) {
    /** It sleeps when idle, and gives lanes. */
    public static final Tuning DEFAULTS = new Tuning(Polling.BALANCED, true);
}
