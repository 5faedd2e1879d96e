package dev.weft.system.soak;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Once the faults are over, every source reaches all who want it again, clients are at home, and each link is the best. */
final class FlowCheck extends Check {
    private final Map<String, String> bestFabrics;
    private final Map<String, Note> surveys = new HashMap<>();
    private final Set<String> sources = new TreeSet<>();
    private final Set<String> subscriptions = new TreeSet<>();

    /** By source and receiver, when the newest that arrived was made. Groups, responders and streams count as one. */
    private final Map<List<String>, Long> arrivals = new HashMap<>();

    private long previousSinceNs = Long.MIN_VALUE;

    /** Takes for each host what its survey should say. */
    FlowCheck(History history, Report report, Map<String, String> bestFabrics) {
        super(history, report);
        this.bestFabrics = bestFabrics;
    }

    @Override
    void onNote(Note note) {
        switch (note.what()) {
            case "feeding" -> sources.add(note.source());
            case "listening" -> subscriptions.add(note.word(1));
            case "got" -> {
                onArrival(note, note.word(4));
                onArrival(note, "anyone");
            }
            case "job", "served", "tackled" -> onArrival(note, "anyone");
            case "survey" -> {
                surveys.put(note.word(1), note);
                report.count("surveys that found a lane", Long.signum(note.number(3)));
            }
            default -> {}
        }
    }

    @Override
    Stream<String> awaited(long sinceNs) {
        Stream<String> links = bestFabrics.keySet().stream()
                .filter(host -> !surveys.containsKey(host)
                        || surveys.get(host).ns() < sinceNs
                        || !surveys.get(host).word(2).equals(bestFabrics.get(host)))
                .map(host -> host + " should have " + bestFabrics.get(host) + ", and last said " + surveys.get(host));
        Stream<String> flows = sources.stream()
                .filter(source -> !history.isGone(source))
                .flatMap(source -> receiversOf(source)
                        .filter(receiver -> arrivals.getOrDefault(List.of(source, receiver), Long.MIN_VALUE)
                                < (lags(source, receiver) ? previousSinceNs : sinceNs))
                        .map(receiver -> "nothing new from " + source + " has reached " + receiver));
        return Stream.concat(links, flows);
    }

    @Override
    void writeOff(long sinceNs) {
        previousSinceNs = sinceNs;
        sources.removeIf(history::isGone);
        subscriptions.removeIf(history::isGone);
        arrivals.keySet().removeIf(flow -> flow.stream().anyMatch(history::isGone));
    }

    private void onArrival(Note note, String receiver) {
        arrivals.merge(List.of(note.source(), receiver), note.madeNs(), Math::max);
    }

    private Stream<String> receiversOf(String source) {
        return Stream.concat(
                Stream.of("anyone"),
                subscriptions.stream()
                        .filter(name -> Note.topicOf(name).equals(Note.topicOf(source)))
                        .filter(name -> !history.isGone(name) && !name.endsWith("/stuck")));
    }

    /** These are seconds behind by design, and are given until the calm after. */
    private static boolean lags(String source, String receiver) {
        return Set.of("flood", "notes").contains(Note.topicOf(source)) || receiver.endsWith("/fail");
    }
}
