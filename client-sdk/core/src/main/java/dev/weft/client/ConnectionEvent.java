package dev.weft.client;

/**
 * A change in a client's connection.
 *
 * @param url of the broker that it is about
 * @param broker that broker's name
 * @param detail one line for people
 */
public record ConnectionEvent(Type type, String url, String broker, String detail) {
    /** What has happened. Later versions may add more. */
    public enum Type {
        /** The client has a broker, for the first time or after a break. */
        CONNECTED,
        /** The client has lost its broker, and messages may be missing; or it waits for its first, whose name is empty. */
        DISCONNECTED,
        /** The client has gone over to this broker, and nothing is missing. */
        MOVED
    }
}
