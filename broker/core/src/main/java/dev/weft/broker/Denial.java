package dev.weft.broker;

import dev.weft.fabric.Internal;

/** What permissions have refused to a client. */
@Internal
public enum Denial {
    /** No rule names its identity. */
    CONNECT,
    /** A message or a request. */
    PUBLISH,
    /** A subscription or a responder. */
    SUBSCRIBE,
    /** A subscription that could have held publishers. */
    HOLD,
    /** The broker's report. */
    INSPECT,
    /** An order to disconnect another client. */
    DISCONNECT
}
