package dev.weft.broker;

/** Which way a message passed, seen from the broker. */
public enum Direction {
    IN,
    OUT
}
