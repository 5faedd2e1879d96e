package dev.weft.broker.internal.access;

import dev.weft.broker.Permission;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A {@link Permission}, ready for matching. Of the {@linkplain StreamSubjects reserved subjects} it grants only those on which
 * a store is asked. Whoever could use the others, or subscribe to any, could read the replicated log, vote, or pose as a store.
 */
public record Rights(SubjectRules publish, SubjectRules subscribe, boolean hold, boolean inspect, boolean disconnect) {

    /** Those of every client, where there are no permissions. */
    public static final Rights DEFAULT = of(new Permission(
            List.of("*"), Permission.Patterns.ALL, Permission.Patterns.ALL, true, true, Permission.Streams.ALL, true));

    static Rights of(Permission permission) {
        return new Rights(
                rules(permission.publish(), streamSubjects(permission)),
                rules(permission.subscribe(), Stream.empty()),
                permission.hold(),
                permission.inspect(),
                permission.disconnect());
    }

    /** Whether it could be a responder to anything. */
    boolean mayAnswer() {
        return hold && !subscribe.allowed().isEmpty();
    }

    boolean mayAsk() {
        return !publish.allowed().isEmpty();
    }

    private static SubjectRules rules(Permission.Patterns patterns, Stream<String> more) {
        Stream<byte[]> ordinary = patterns.allow().stream()
                .map(Subjects::requirePattern)
                .filter(pattern -> !StreamSubjects.isReserved(pattern, pattern.length));
        return new SubjectRules(
                Stream.concat(ordinary, more.map(Subjects::requirePattern)).toList(),
                patterns.deny().stream().map(Subjects::requirePattern).toList());
    }

    private static Stream<String> streamSubjects(Permission permission) {
        List<String> subjects = new ArrayList<>();
        permission.streams().read().forEach(name -> subjects.add(StreamSubjects.USE + name));
        for (String name : permission.streams().manage()) {
            Stream.of(StreamSubjects.USE, StreamSubjects.MANAGE, StreamSubjects.ADD)
                    .forEach(verb -> subjects.add(verb + name));
        }
        if (subjects.contains(StreamSubjects.USE + "*")) {
            subjects.add(StreamSubjects.LIST);
        }
        if (!subjects.isEmpty() || !permission.publish().allow().isEmpty()) {
            subjects.add(StreamSubjects.FIND);
        }
        return subjects.stream();
    }
}
