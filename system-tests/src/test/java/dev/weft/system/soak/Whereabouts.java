package dev.weft.system.soak;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which broker each connection had at each time, and which topics it publishes to. */
final class Whereabouts {
    private final Map<String, TreeMap<Long, Stay>> stays = new HashMap<>();
    private final Map<String, List<String>> topics = new HashMap<>();

    /** After a break it still names the broker that was lost. */
    record Stay(String broker, boolean isLocal, boolean isBroken) {}

    void onNote(Note note) {
        if (note.what().equals("publishing")) {
            topics.computeIfAbsent(Note.connectionOf(note.source()), _ -> new ArrayList<>())
                    .add(Note.topicOf(note.source()));
        } else if (note.what().equals("connection")) {
            var stay = new Stay(
                    note.word(3), note.word(4).startsWith("ipc:"), note.word(2).equals("DISCONNECTED"));
            if (!stay.isBroken() || stays.containsKey(note.word(1))) {
                stays.computeIfAbsent(note.word(1), _ -> new TreeMap<>()).put(note.ns(), stay);
            }
        }
    }

    Stream<String> publishers() {
        return topics.keySet().stream();
    }

    Stream<String> publishersOf(String topic) {
        return publishers().filter(connection -> topics.get(connection).contains(topic));
    }

    /** By the time at which each began. */
    TreeMap<Long, Stay> of(String connection) {
        return stays.getOrDefault(connection, new TreeMap<>());
    }

    Stream<String> brokersOf(String connection, long fromNs, long toNs) {
        TreeMap<Long, Stay> all = of(connection);
        Long beganNs = all.floorKey(fromNs);
        return all.subMap(beganNs == null ? fromNs : beganNs, true, toNs, true).values().stream()
                .map(Stay::broker)
                .distinct();
    }
}
