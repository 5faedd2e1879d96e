package dev.weft.compatibility;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a broker has told a client, less what may differ from run to run: times, random ids, and how it was cut into frames. */
final class Answers {
    private static final int OPEN = 2;
    private static final int REFUSAL = 3;
    private static final int MESSAGE = 10;
    private static final int ALLOWANCE = 11;
    private static final int OFFER = 12;
    private static final int ACCEPT = 13;
    private static final int CHUNK = 14;
    private static final int SYNCED = 19;
    private static final int SUBSCRIBED = 31;
    private static final int NOTICE = 34;
    private static final int PEER_LIST = 36;
    private static final int KIND_ACCEPTED = 4;

    /** In order, under the subscription or call that they are for. */
    final Map<String, List<String>> told = new TreeMap<>();

    String refusal = "none";

    private final ByteArrayOutputStream large = new ByteArrayOutputStream();
    private int largeLength;

    void add(Frame frame) {
        frame.records().forEach(this::add);
    }

    /** Whether there are as many of each as the other has. */
    boolean hasCaughtUpWith(Answers other) {
        return other.told.entrySet().stream()
                .allMatch(each -> told.getOrDefault(each.getKey(), List.of()).size()
                        >= each.getValue().size());
    }

    private void add(ByteBuffer record) {
        int type = record.get(2);
        switch (type) {
            case OPEN, ALLOWANCE -> told.put("record " + type, List.of("came"));
            case ACCEPT, SYNCED, SUBSCRIBED, PEER_LIST ->
                note("record " + type, HexFormat.of().formatHex(record.array()));
            case NOTICE -> note("subscription " + record.getInt(4), "notice " + record.get(8));
            case REFUSAL -> refusal = text(fields(record).getFirst());
            case MESSAGE -> addMessage(record);
            case OFFER -> {
                largeLength = record.getInt(8);
                addMessage(Frame.littleEndian(fields(record).getFirst()));
            }
            case CHUNK -> {
                large.writeBytes(fields(record).getFirst());
                if (large.size() == largeLength) {
                    note("large", text(large.toByteArray()));
                    large.reset();
                }
            }
            default -> {}
        }
    }

    /** A responder that is slow says ACCEPTED, and one that is quick does not. */
    private void addMessage(ByteBuffer record) {
        int kind = record.get(44);
        if (kind != KIND_ACCEPTED) {
            List<byte[]> fields = fields(record);
            for (byte[] payload : split(fields.get(1), 0)) {
                note(
                        kind < KIND_ACCEPTED ? "subscription " + record.getLong(4) : "call " + record.getLong(28),
                        "kind %d to '%s' with %d bytes of headers: %s"
                                .formatted(kind, text(fields.get(0)), record.getInt(40), text(payload)));
            }
        }
    }

    private void note(String topic, String answer) {
        told.computeIfAbsent(topic, _ -> new ArrayList<>()).add(answer);
    }

    private static List<byte[]> fields(ByteBuffer record) {
        return split(record.array(), 4 + record.get(3));
    }

    private static List<byte[]> split(byte[] joined, int start) {
        var parts = new ArrayList<byte[]>();
        for (ByteBuffer in = Frame.littleEndian(joined).position(start); in.hasRemaining(); ) {
            parts.add(new byte[in.getChar()]);
            in.get(parts.getLast());
        }
        return parts;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }
}
