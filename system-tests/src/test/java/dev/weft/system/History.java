package dev.weft.system;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Checks that gets and compare-and-sets are linearizable. No two calls may set one value, and a call may expect only a revision that was read
 * before it began. The revisions then give the order of the changes, and it remains to find each a moment that suits every call.
 */
final class History {
    enum Kind {
        READ,
        SET,
        REFUSED,
        /** It may take effect at any time after its start, or never. */
        UNKNOWN
    }

    /** A key without a value has the revision 0. */
    record Call(Kind kind, String key, long start, long end, long expected, long revision, String value) {
        static Call parse(String line) {
            String[] words = line.split(" ");
            return new Call(
                    Kind.valueOf(words[0]),
                    words[1],
                    Long.parseLong(words[2]),
                    Long.parseLong(words[3]),
                    Long.parseLong(words[4]),
                    Long.parseLong(words[5]),
                    words[6]);
        }
    }

    private final List<String> violations = new ArrayList<>();

    private History() {}

    static List<String> violations(List<Call> calls) {
        var history = new History();
        calls.stream().collect(Collectors.groupingBy(Call::key)).values().forEach(history::checkKey);
        return history.violations;
    }

    private void checkKey(List<Call> calls) {
        Map<String, Call> writes = new HashMap<>();
        Map<Long, List<Call>> refusals = new HashMap<>();
        Map<Long, List<Call>> witnesses = new TreeMap<>();
        for (Call call : calls) {
            if (call.kind == Kind.SET || call.kind == Kind.UNKNOWN) {
                writes.put(call.value, call);
            }
            if (call.kind == Kind.SET || call.kind == Kind.READ) {
                witnesses.computeIfAbsent(call.revision, _ -> new ArrayList<>()).add(call);
            } else if (call.kind == Kind.REFUSED) {
                refusals.computeIfAbsent(call.expected, _ -> new ArrayList<>()).add(call);
            }
        }
        long previous = 0;
        long earliest = Long.MIN_VALUE;
        for (var entry : witnesses.entrySet()) {
            List<Call> seen = entry.getValue();
            if (entry.getKey() > 0) {
                Call write = writes.get(seen.getFirst().value);
                require(write != null, "a value that nobody has set", seen.getFirst());
                require(write == null || write.expected == previous, "set over the revision " + previous, write);
                seen.forEach(call -> require(call.value.equals(seen.getFirst().value), "a second value", call));
                earliest = Math.max(earliest, write == null ? earliest : write.start);
                requireNotEndedBefore(earliest, seen);
                requireNotEndedBefore(earliest, refusals.getOrDefault(previous, List.of()));
                refusals.remove(previous);
            }
            previous = entry.getKey();
            earliest = seen.stream().mapToLong(Call::start).reduce(earliest, Math::max);
        }
        // A change that nobody has seen may still be why these were refused.
        refusals.forEach((revision, refused) -> requireNotEndedBefore(
                writes.values().stream()
                        .filter(write -> write.kind == Kind.UNKNOWN && write.expected == revision)
                        .mapToLong(write -> Math.max(write.start, latestStart(witnesses.get(revision))))
                        .min()
                        .orElse(Long.MAX_VALUE),
                refused));
    }

    private static long latestStart(List<Call> calls) {
        return calls == null
                ? Long.MIN_VALUE
                : calls.stream().mapToLong(Call::start).reduce(Long.MIN_VALUE, Math::max);
    }

    private void requireNotEndedBefore(long earliest, List<Call> calls) {
        calls.forEach(call -> require(call.end >= earliest, "ended before its change can have taken effect", call));
    }

    private void require(boolean holds, String otherwise, Call call) {
        if (!holds) {
            violations.add(otherwise + ": " + call);
        }
    }
}
