package dev.weft.broker.internal;

/** An outlet's wish for the subjects that match a pattern. A subscription has one, and a peer many. */
final class Interest {
    final Outlet outlet;
    final byte[] pattern;

    Interest(Outlet outlet, byte[] pattern) {
        this.outlet = outlet;
        this.pattern = pattern;
    }
}
