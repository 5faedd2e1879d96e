package dev.weft.fabric.openmx.internal.engine;

/** What uses an endpoint. It outlasts the interface, which may come late, or be removed and made again. */
public interface Tenant {
    /** Returns the node that frames go to from now on. */
    Node onAttached(Place place);

    /** The node is gone, and its sessions with it. */
    void onDetached(String reason);

    /** Runs its own timers and its node's. Returns the amount of work done. */
    int onTime(long nowNs);

    long idleLimitNs(long nowNs);
}
