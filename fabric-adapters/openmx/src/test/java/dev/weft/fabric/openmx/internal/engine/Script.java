package dev.weft.fabric.openmx.internal.engine;

/** A fuzzer's input, read as a series of choices. Past its end every choice is the first. */
public final class Script {
    private final byte[] bytes;
    private int position;

    public Script(byte[] bytes) {
        this.bytes = bytes;
    }

    boolean hasMore() {
        return position < bytes.length;
    }

    /** A number below the bound, which is at most 65,536. */
    public int below(int bound) {
        return (bound <= 256 ? next() : next() << 8 | next()) % bound;
    }

    public boolean flag() {
        return below(2) == 1;
    }

    public int oneOf(int... choices) {
        return choices[below(choices.length)];
    }

    private int next() {
        return hasMore() ? bytes[position++] & 0xFF : 0;
    }
}
