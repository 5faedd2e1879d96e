package dev.weft.system.soak;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line that a service wrote: its time, what happened, and further words. One about a token goes on with that token's
 * source, number and time of making.
 */
record Note(long ns, List<String> words) {
    private static final Pattern PEER_NEWS =
            Pattern.compile("(\\S+Z) .*[Pp]eer (\\w+)( is silent| is back|: .* no more memory)");

    static Note parse(String line) {
        List<String> all = List.of(line.split(" "));
        return new Note(Long.parseLong(all.getFirst().substring(1)), all.subList(1, all.size()));
    }

    /**
     * What a line of a broker's log says of its peers. {@code apart a b} means that a may go on without b, as one does that comes back with
     * what it has kept.
     */
    static Optional<Note> ofLog(String broker, String line) {
        Matcher news = PEER_NEWS.matcher(line);
        if (!news.lookingAt()) {
            return Optional.empty();
        }
        long ageNs =
                Duration.between(Instant.parse(news.group(1)), Instant.now()).toNanos();
        String peer = news.group(2);
        List<String> words = switch (news.group(3)) {
            case " is silent" -> List.of("apart", broker, peer);
            case " is back" -> List.of("apart", peer, broker);
            default -> List.of("overflowed", broker, peer);
        };
        return Optional.of(new Note(System.nanoTime() - ageNs, words));
    }

    /** The service, like {@code b3}, of a connection, source or subscription, like {@code b3-far/news.b}. */
    static String serviceOf(String name) {
        return name.split("[-/]", 2)[0];
    }

    static String connectionOf(String name) {
        return name.split("/", 2)[0];
    }

    /** How a subscription behaves, like {@code steady} or {@code member}. */
    static String kindOf(String subscription) {
        return subscription.substring(subscription.lastIndexOf('/') + 1);
    }

    /** The first token of a source's subject or of a subscription's pattern. */
    static String topicOf(String name) {
        return name.split("[/.]", 3)[1];
    }

    String what() {
        return words.getFirst();
    }

    String word(int index) {
        return words.get(index);
    }

    long number(int index) {
        return Long.parseLong(words.get(index));
    }

    String source() {
        return word(1);
    }

    int serial() {
        return (int) number(2);
    }

    long madeNs() {
        return number(3);
    }

    String token() {
        return source() + " #" + serial();
    }

    @Override
    public String toString() {
        return String.join(" ", words);
    }
}
