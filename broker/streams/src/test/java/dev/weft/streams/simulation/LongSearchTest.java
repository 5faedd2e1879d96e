package dev.weft.streams.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.protocol.stream.ByteReader;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.ManageRequest;
import dev.weft.protocol.stream.MeshRequest;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.StreamConfig;
import dev.weft.protocol.stream.StreamFacts;
import dev.weft.protocol.stream.StreamRules;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.disk.Limits;
import dev.weft.streams.log.StoredMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Requests that go through many subjects, while another client publishes and deletes. Each must let some of those changes pass it, and then
 * act as at one moment.
 */
class LongSearchTest {
    private static final String STREAM = "orders";
    private static final String FILTER = "orders.*.a";
    private static final int NAMES = 30;
    private static final int LEAST_PASSING = 3;

    private Agenda agenda;
    private Client client;
    private Machine machine;

    /** The subjects of the messages that there should be. */
    private final NavigableMap<Long, String> model = new TreeMap<>();

    /** A change with no subject is a deletion. */
    private record Change(long sequence, String subject) {
        void applyTo(Map<Long, String> messages) {
            messages.compute(sequence, (key, earlier) -> subject);
        }
    }

    private final List<Change> changes = new ArrayList<>();

    /** The answer to a deletion may be overtaken by that to a later request. */
    private long deleting;

    private boolean isAnswered;
    private boolean isChanging;

    static IntStream seeds() {
        return IntStream.range(0, 12);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aGetGivesTheNewestThatMatches(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);

        duringChanges(done -> client.use(STREAM, () -> new UseRequest.Get(0, 0, FILTER), reply -> {
            assertThat(((Reply.Blocks) reply).next())
                    .isIn(matching(model).lastKey(), surelyMatching().lastKey());
            done.run();
        }));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aReadGivesAllThatMatch(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        var expected = new TreeMap<Long, String>();
        var read = new ArrayList<Long>();

        duringChanges(done -> read(Start.at(1), 0, FILTER, read, () -> expected.putAll(matching(model)), done));

        assertThat(read).isSubsetOf(expected.keySet()).containsAll(stillThere(expected));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aReadOfTheLastOfEachSubjectGivesNoOther(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        var expected = new TreeMap<Long, String>();
        var read = new ArrayList<Long>();

        duringChanges(
                false,
                done -> read(
                        new Start(Start.Origin.LAST_PER_SUBJECT, 0),
                        0,
                        FILTER,
                        read,
                        () -> expected.putAll(newest(matching(model), 1)),
                        done));

        assertThat(read).containsExactlyElementsOf(expected.keySet());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void suchAReadGivesTheMessageBeforeOneThatIsDeletedDuringItsSearch(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        var expected = new TreeMap<Long, String>();
        var read = new ArrayList<Long>();

        duringChanges(done -> read(
                new Start(Start.Origin.LAST_PER_SUBJECT, 0),
                0,
                FILTER,
                read,
                () -> expected.putAll(newest(matching(model), 1)),
                done));

        assertThat(read).containsAll(stillThere(expected));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aConsumerOfTheLastOfEachSubjectLeavesOutNoSubject(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        ConsumerConfig config = ConsumerConfig.startingAt(new Start(Start.Origin.LAST_PER_SUBJECT, 0));

        duringChanges(done -> client.use(
                STREAM, () -> new UseRequest.Declare(0, "last", FILTER, false, config, true, false, false), reply -> {
                    assertThat(((Reply.Consumers) reply).consumers().get(0).pending())
                            .isIn((long) newest(matching(model), 1).size(), (long)
                                    newest(surelyMatching(), 1).size());
                    done.run();
                }));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void suchAReadThatGoesOnAfterABreakGivesAllThatHaveComeSince(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        long from = 20;
        long openedAt = 200;
        var expected = new TreeMap<Long, String>();
        var read = new ArrayList<Long>();

        duringChanges(
                false,
                done -> read(
                        new Start(Start.Origin.LAST_PER_SUBJECT, openedAt),
                        from,
                        FILTER,
                        read,
                        () -> {
                            expected.putAll(newest(matching(model), 1).tailMap(from));
                            expected.putAll(matching(model).tailMap(openedAt));
                        },
                        done));

        assertThat(read).containsExactlyElementsOf(expected.keySet());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aPurgeTakesAllThatMatch(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);

        requireOneMoment(new ManageRequest.Purge(0, FILTER, 0, Long.MAX_VALUE), (messages, isFirst) -> {
            if (isFirst) {
                messages.keySet().removeAll(matching(messages).keySet());
            }
        });
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aLimitForEachSubjectLeavesTheNewestOfEach(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);

        requireOneMoment(
                new ManageRequest.Edit(0, facts().edition(), configOf(2, StreamConfig.Keeping.LIMITS), true),
                (messages, isFirst) ->
                        messages.keySet().retainAll(newest(messages, 2).keySet()));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void publishesDoNotWaitForTheFiltersOfConsumersAndWhatNoneWantsGoes(int seed) {
        fill(seed, StreamConfig.Keeping.INTEREST);
        machine.crash(true);

        duringChanges(done -> client.use(STREAM, () -> new UseRequest.Describe(0, "", 1), reply -> {
            assertThat(((Reply.Facts) reply).facts().consumers().get(0).lag())
                    .isIn((long) matching(model).size(), (long) surelyMatching().size());
            done.run();
        }));

        assertThat(readAll()).containsExactlyElementsOf(matching(model).keySet());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aHighLimitForEachSubjectHoldsThroughDeletions(int seed) {
        fill(seed, StreamConfig.Keeping.LIMITS);
        var edit = new ManageRequest.Edit(0, facts().edition(), configOf(3, StreamConfig.Keeping.LIMITS), true);
        await(done -> manage(edit, done));

        for (int i = 0; i < 40; i++) {
            model.keySet().retainAll(newest(model, 3).keySet());
            if (agenda.oneIn(2)) {
                await(this::deleteANewest);
            }
            await(done -> publish(agenda.random.nextInt(1, 8), done));
        }

        assertThat(readAll()).containsExactlyElementsOf(newest(model, 3).keySet());
    }

    private void fill(int seed, StreamConfig.Keeping keeping) {
        agenda = new Agenda(seed);
        var network = new Network(agenda);
        client = new Client(agenda, network);
        machine = new Machine(
                agenda, network, null, new Limits(1 << (15 + seed % 2 * 7), 1 << 12, 1 << 14, 64, 1 << 16), 0);
        await(done -> client.ask(
                StreamSubjects.ADD + STREAM,
                () -> Client.encode(MeshRequest.class, new MeshRequest.Add(configOf(0, keeping), false)),
                reply -> done.run()));
        var join = new UseRequest.Join(0, "idle", 0, Start.at(1), FILTER, false, 1, 0, 1000, 0, new long[0], 0);
        if (keeping == StreamConfig.Keeping.INTEREST) {
            await(done -> client.follow(STREAM, join, reply -> done.run(), isWell -> {}));
        }
        for (int i = 0; i < 4; i++) {
            await(done -> publish(2 * NAMES, done));
        }
        changes.clear();
    }

    /** The rule says what the request does to the messages: at its moment, and after each change that follows. */
    private void requireOneMoment(ManageRequest request, BiConsumer<NavigableMap<Long, String>, Boolean> rule) {
        var before = new TreeMap<>(model);
        duringChanges(done -> manage(request, done));

        var possible = new ArrayList<List<Long>>();
        for (int moment = LEAST_PASSING; moment <= changes.size(); moment++) {
            var messages = new TreeMap<>(before);
            changes.subList(0, moment).forEach(change -> change.applyTo(messages));
            rule.accept(messages, true);
            for (Change change : changes.subList(moment, changes.size())) {
                change.applyTo(messages);
                rule.accept(messages, false);
            }
            possible.add(List.copyOf(messages.keySet()));
        }
        assertThat(possible).contains(readAll());
    }

    private void duringChanges(Consumer<Runnable> request) {
        duringChanges(true, request);
    }

    private void duringChanges(boolean deletes, Consumer<Runnable> request) {
        await(done -> publish(1, done));
        request.accept(() -> {
            assertThat(changes).as("changes that have passed the request").hasSizeGreaterThan(LEAST_PASSING);
            isAnswered = true;
        });
        change(deletes);
        await(() -> !isChanging);
    }

    /** One at a time, until the request is answered. */
    private void change(boolean deletes) {
        isChanging = !isAnswered;
        if (isChanging && deletes && agenda.oneIn(2)) {
            deleteANewest(() -> change(true));
        } else if (isChanging) {
            publish(1, () -> change(deletes));
        }
    }

    private void deleteANewest(Runnable then) {
        deleting = agenda.anyOf(List.copyOf(newest(model, 1).keySet()));
        manage(new ManageRequest.Purge(0, ">", deleting, deleting + 1), () -> {
            note(new Change(deleting, null));
            deleting = 0;
            then.run();
        });
    }

    private void manage(ManageRequest request, Runnable then) {
        client.ask(
                StreamSubjects.MANAGE + STREAM, () -> Client.encode(ManageRequest.class, request), reply -> then.run());
    }

    private void publish(int count, Runnable then) {
        List<String> subjects = Stream.generate(
                        () -> STREAM + "." + agenda.random.nextInt(NAMES) + (agenda.oneIn(3) ? ".b" : ".a"))
                .limit(count)
                .toList();
        Slice batch = Client.batch(
                agenda.random.nextLong() | 1,
                1,
                0,
                subjects.stream()
                        .map(subject -> new PutBatch.Item(subject.getBytes(UTF_8), Slice.of(new byte[1])))
                        .toList());
        client.ask(StreamSubjects.PUT + subjects.get(0), () -> batch, reply -> {
            var results = new ByteReader(reply.payload());
            subjects.forEach(subject -> note(new Change(results.getLong(), subject)));
            then.run();
        });
    }

    private void note(Change change) {
        changes.add(change);
        change.applyTo(model);
    }

    private void read(Start start, long from, String filter, List<Long> into, Runnable onOpened, Runnable then) {
        client.follow(
                STREAM,
                new UseRequest.Read(0, start, filter, UseRequest.Read.UNTIL_PRESENT_END, from, false),
                reply -> {
                    if (reply instanceof Reply.Blocks some) {
                        StoredMessage.forEach(some.blocks(), message -> into.add(message.sequence()));
                    } else {
                        onOpened.run();
                    }
                },
                isWell -> then.run());
    }

    private List<Long> readAll() {
        var all = new ArrayList<Long>();
        await(done -> read(Start.at(1), 0, ">", all, () -> {}, done));
        return all;
    }

    private StreamFacts facts() {
        var facts = new ArrayList<StreamFacts>();
        client.use(STREAM, () -> new UseRequest.Describe(0, "", 0), reply -> facts.add(((Reply.Facts) reply).facts()));
        await(() -> !facts.isEmpty());
        return facts.get(0);
    }

    private NavigableMap<Long, String> surelyMatching() {
        NavigableMap<Long, String> matching = matching(model);
        matching.remove(deleting);
        return matching;
    }

    private List<Long> stillThere(Map<Long, String> messages) {
        return messages.keySet().stream().filter(model::containsKey).toList();
    }

    private void await(Consumer<Runnable> step) {
        boolean[] isDone = {false};
        step.accept(() -> isDone[0] = true);
        await(() -> isDone[0]);
    }

    private void await(BooleanSupplier condition) {
        assertThat(agenda.runUntil(condition, 60_000)).as(client.lastRefusal).isTrue();
    }

    private static NavigableMap<Long, String> matching(Map<Long, String> messages) {
        var matching = new TreeMap<>(messages);
        matching.values().removeIf(subject -> !subject.endsWith(".a"));
        return matching;
    }

    private static NavigableMap<Long, String> newest(NavigableMap<Long, String> messages, int ofEach) {
        var counts = new HashMap<String, Integer>();
        var newest = new TreeMap<Long, String>();
        messages.descendingMap().forEach((sequence, subject) -> {
            if (counts.merge(subject, 1, Integer::sum) <= ofEach) {
                newest.put(sequence, subject);
            }
        });
        return newest;
    }

    private static StreamConfig configOf(long perSubject, StreamConfig.Keeping keeping) {
        return new StreamConfig(
                STREAM,
                List.of(STREAM + ".>"),
                0,
                0,
                1,
                true,
                0,
                perSubject,
                keeping,
                false,
                StreamConfig.DEFAULT_ID_WINDOW_MS,
                StreamRules.NONE);
    }
}
