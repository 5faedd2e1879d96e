package dev.weft.broker.internal;

import org.jspecify.annotations.Nullable;

/** An outlet's wish for the subjects that match a pattern. A subscription has one, and a peer many. */
final class Interest {
    final Outlet outlet;
    final byte[] pattern;

    /** Set while the outlet's backlog holds this pattern. */
    Holds.@Nullable Hold hold;

    Interest(Outlet outlet, byte[] pattern) {
        this.outlet = outlet;
        this.pattern = pattern;
    }
}
