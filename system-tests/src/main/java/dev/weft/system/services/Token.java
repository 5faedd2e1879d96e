package dev.weft.system.services;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.client.Message;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/**
 * A payload that says who made it and when, for a checker in another process.
 *
 * @param source a connection's name, a slash and a subject
 * @param previousNs when the one before it was made
 */
record Token(String source, int number, long madeNs, long previousNs) {
    private static final int FIXED_LENGTH = 2 * Integer.BYTES + 2 * Long.BYTES + 1;

    /** Throws unless every byte is right. */
    static Token of(Message message) {
        byte[] payload = message.payload();
        var bytes = ByteBuffer.wrap(payload);
        if (bytes.getInt() != checksum(payload)) {
            throw new IllegalStateException(message + " has been changed");
        }
        byte[] source = new byte[bytes.get()];
        bytes.get(source);
        return new Token(new String(source, UTF_8), bytes.getInt(), bytes.getLong(), bytes.getLong());
    }

    byte[] payload(int padding) {
        byte[] name = source.getBytes(UTF_8);
        byte[] payload = new byte[FIXED_LENGTH + name.length + padding];
        new SplittableRandom(madeNs).nextBytes(payload);
        var bytes = ByteBuffer.wrap(payload).position(Integer.BYTES);
        bytes.put((byte) name.length).put(name).putInt(number).putLong(madeNs).putLong(previousNs);
        return bytes.putInt(0, checksum(payload)).array();
    }

    private static int checksum(byte[] payload) {
        var crc = new CRC32C();
        crc.update(payload, Integer.BYTES, payload.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    @Override
    public String toString() {
        return source + " " + number + " " + madeNs;
    }
}
