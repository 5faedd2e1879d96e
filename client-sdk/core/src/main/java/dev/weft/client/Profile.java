package dev.weft.client;

/** What a client's polling thread does when it has no work. */
public enum Profile {
    /** It spins briefly while traffic is dense, and otherwise sleeps until a doorbell rings. */
    BALANCED,

    /** It never sleeps, and so keeps a core busy. */
    LATENCY
}
