package dev.weft.binder.internal;

import dev.weft.protocol.stream.StreamSubjects;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;

/** Makes names of streams and consumers. They are on disk, so these rules must not change. */
final class Names {
    private static final int MAX_STEM = 55;

    private Names() {}

    static String of(String text) {
        return StreamSubjects.isName(text) ? text : withChecksum(text);
    }

    static String withChecksum(String text) {
        var checksum = new CRC32();
        checksum.update(text.getBytes(StandardCharsets.UTF_8));
        String stem = text.replaceAll("[^A-Za-z0-9_-]|^-", "_");
        return "%s-%08x".formatted(stem.substring(0, Math.min(stem.length(), MAX_STEM)), checksum.getValue());
    }
}
