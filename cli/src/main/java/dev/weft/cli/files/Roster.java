package dev.weft.cli.files;

import dev.weft.cli.CommandException;
import dev.weft.cli.Figures;
import dev.weft.fabric.Text;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The receivers that have answered a sender, and the last word of each. */
final class Roster {
    static final int MAX_RECEIVERS = 1024;

    private final Map<String, Heard> receivers = new LinkedHashMap<>();
    private final Duration silenceLimit;

    private record Heard(Note note, long atNs) {
        boolean isFinal() {
            return note.kind() != Note.Kind.RECEIVING;
        }
    }

    Roster(Duration silenceLimit) {
        this.silenceLimit = silenceLimit;
    }

    /** Returns whether the answer is a newcomer's. */
    boolean hear(Note answer, long nowNs) {
        Heard before = receivers.get(answer.id());
        if (before == null && receivers.size() == MAX_RECEIVERS) {
            throw CommandException.failure(
                    "Over " + MAX_RECEIVERS + " receivers have joined. Divide them among several --subject.");
        }
        if (before == null || !before.isFinal()) {
            receivers.put(answer.id(), new Heard(answer, nowNs));
        }
        return before == null;
    }

    int size() {
        return receivers.size();
    }

    /** How much the slowest has of those that are still receiving, if any is. */
    OptionalLong slowest(long nowNs) {
        return receivers.values().stream()
                .filter(each -> !each.isFinal() && nowNs - each.atNs() < silenceLimit.toNanos())
                .mapToLong(each -> each.note().bytes())
                .min();
    }

    /** For each that has not confirmed the checksum, its name and why. The checksum is null if the file was not read to its end. */
    List<String> failures(@Nullable String checksum) {
        return receivers.values().stream()
                .map(Heard::note)
                .filter(note ->
                        note.kind() != Note.Kind.STORED || !note.detail().equals(checksum))
                .map(note -> Text.quoted(note.name()) + ": " + why(note))
                .toList();
    }

    private static String why(Note last) {
        return switch (last.kind()) {
            case FAILED -> last.detail();
            case STORED -> "It has another checksum.";
            default -> "It fell silent at " + Figures.bytes((double) last.bytes()) + ". Check it and its broker.";
        };
    }
}
