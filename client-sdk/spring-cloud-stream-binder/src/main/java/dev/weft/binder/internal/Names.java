package dev.weft.binder.internal;

import dev.weft.protocol.stream.StreamSubjects;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;
import java.util.zip.CRC32;

/** Makes names of streams and consumers. They are on disk, so these rules must not change. */
final class Names {
    private static final int MAX_STEM = 55;

    private Names() {}

    static String of(String text) {
        return StreamSubjects.isName(text) ? text : withChecksum(text);
    }

    static String withChecksum(String text) {
        return "%s-%08x".formatted(stem(text), checksum(text));
    }

    /** What the name with a checksum begins with. */
    static String stem(String text) {
        String stem = text.replaceAll("[^A-Za-z0-9_-]|^-", "_");
        return stem.substring(0, Math.min(stem.length(), MAX_STEM));
    }

    /** Tells quickly whether a name with a checksum was made from a text. */
    static Predicate<String> madeFrom(String name) {
        if (!name.matches(".*-[0-9a-f]{8}")) {
            return text -> false;
        }
        long checksum = Long.parseLong(name.substring(name.lastIndexOf('-') + 1), 16);
        return text -> checksum(text) == checksum && of(text).equals(name);
    }

    private static long checksum(String text) {
        var checksum = new CRC32();
        checksum.update(text.getBytes(StandardCharsets.UTF_8));
        return checksum.getValue();
    }
}
