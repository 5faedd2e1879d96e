package dev.weft.fabric;

/** Hears what happens where a fabric listens, only ever from inside {@link Fabric#poll}. */
public interface FabricListener {
    /** Someone has connected. Returns the handler for the new link, whose {@code onOpen} comes next. */
    LinkHandler onAccept();

    /**
     * The fabric has found another listener by itself. At least one of the two is told of the other, perhaps more than
     * once. The URL stays good when that listener restarts.
     */
    default void onDiscovered(FabricUrl url) {}

    /**
     * Nobody new can connect at this URL, and the fabric keeps trying to mend that. Open links are not affected.
     *
     * @param trouble the cause and the remedy, or empty once it is over
     */
    default void onUnreachable(FabricUrl url, String trouble) {}

    /** What others may call this listener, on a fabric that has names. Empty leaves it to the fabric. */
    default String name() {
        return "";
    }
}
