package dev.weft.fabric.openmx.internal.engine;

import dev.weft.fabric.openmx.internal.wire.Packet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Captures of real Open-MX nodes, from the directory that WEFT_SHARED names. */
public final class Captures {
    private static final int FILE_HEADER_LENGTH = 24;
    private static final int RECORD_HEADER_LENGTH = 16;

    /** A frame, and when it was recorded. */
    public record Recorded(long timeNs, byte[] bytes) {}

    private Captures() {}

    public static List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(directory())) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".pcap"))
                    .sorted()
                    .toList();
        }
    }

    public static List<Recorded> frames(String name) {
        try {
            ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(directory().resolve(name)));
            file.order(ByteOrder.LITTLE_ENDIAN).position(FILE_HEADER_LENGTH);
            var frames = new ArrayList<Recorded>();
            while (file.hasRemaining()) {
                long micros = file.getInt(file.position()) * 1_000_000L + file.getInt(file.position() + 4);
                byte[] frame = new byte[file.getInt(file.position() + 8)];
                file.position(file.position() + RECORD_HEADER_LENGTH).get(frame);
                frames.add(new Recorded(micros * 1000, frame));
            }
            return frames;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The frame in hex, without the bytes that real nodes leave unset. It does not rely on the code under test. */
    public static String meaning(byte[] frame) {
        ByteBuffer bytes = ByteBuffer.wrap(frame);
        int[] ranges = switch (frame[16]) {
            case Packet.RAW -> new int[] {0, 64};
            case Packet.HOST_QUERY -> new int[] {0, 14, 16, 17, 18, 20, 24, 28};
            case Packet.HOST_REPLY -> new int[] {0, 14, 16, 20, 24, 28, 32, 32 + frame[17]};
            case Packet.TRUC -> new int[] {0, 19, 20, 21, 24, 29, 30, 43};
            case Packet.CONNECT -> new int[] {0, 19, 20, 21, 24, 28, 32, frame[42] == 0 ? 44 : 45};
            case Packet.TINY, Packet.SMALL -> new int[] {0, 19, 20, 22, 24, 40 + bytes.getShort(20)};
            case Packet.MEDIUM -> new int[] {0, 19, 20, 43, 48, 48 + bytes.getShort(40)};
            case Packet.RNDV -> new int[] {0, 19, 20, 22, 24, 48};
            case Packet.PULL_REQUEST -> new int[] {0, 19, 20, 33, 36, 60};
            case Packet.PULL_REPLY -> new int[] {0, 14, 16, 32 + bytes.getShort(18)};
            case Packet.NOTIFY -> new int[] {0, 19, 20, 30, 34, 38};
            case Packet.NACK_MCP -> new int[] {0, 18, 19, 20, 24, 32};
            case Packet.NACK_LIB -> new int[] {0, 18, 19, 20, 25, 30};
            default -> throw new IllegalArgumentException("type " + frame[16]);
        };
        var text = new StringBuilder();
        for (int i = 0; i < ranges.length; i += 2) {
            text.append(HexFormat.of().formatHex(Arrays.copyOfRange(frame, ranges[i], ranges[i + 1])));
            text.append(' ');
        }
        return text.toString();
    }

    private static Path directory() {
        return Path.of(System.getenv("WEFT_SHARED"), "openmx", "captures");
    }
}
