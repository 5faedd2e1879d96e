package dev.weft.broker;

import dev.weft.fabric.Internal;

/** Which way a message passed, seen from the broker. */
@Internal
public enum Direction {
    IN,
    OUT
}
