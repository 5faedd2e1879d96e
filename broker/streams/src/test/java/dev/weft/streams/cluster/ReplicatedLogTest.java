package dev.weft.streams.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Broker;
import dev.weft.fabric.FabricUrl;
import dev.weft.protocol.store.StorePort;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three members in this JVM, on loopback. One cluster lives through all the steps, because forming one takes time. */
class ReplicatedLogTest {
    private static final int MIB = 1 << 20;

    private List<String> members = List.of("a", "b", "c");
    private final List<Broker> brokers = new ArrayList<>();
    private final List<StorePort> ports = new ArrayList<>();
    private final ReplicatedLog[] logs = new ReplicatedLog[3];
    private final Tally[] replicas = new Tally[3];
    private Tally.State expected = new Tally.State(0, 0);

    @TempDir
    Path home;

    @AfterEach
    void closeAll() {
        CloseHelper.closeAll(logs);
        brokers.parallelStream().forEach(Broker::close);
    }

    @Test
    void keepsEveryCommandThroughTheLossOfALeaderADiskAndABit() throws IOException {
        for (String name : members) {
            List<FabricUrl> earlier =
                    brokers.stream().map(each -> each.urls().get(0)).toList();
            brokers.add(ToyMember.startBroker(name, "127.0.0.1:0", earlier));
            ports.add(brokers.get(brokers.size() - 1).attachStore());
        }

        formsOnlyOnceAllAreUp();
        aSecondBrokerInAMembersPlaceIsNamedAndGetsNothing();
        aBusyReplicaHoldsUpNobody();
        anEmptyMemberGivesNoMajority();
        aMemberRejoinsAfterTheLogWasTrimmedPastIt();
        aFlippedBitIsReportedAndHealed();
        anUnfitLeaderHandsOver();
        aMemberIsReplacedButNotAMajority();

        closeAll();
        Await.until(
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().matches("weft-log.*|archive.*")),
                () -> "the threads to end");
        assertThat(home.resolve("shm0")).doesNotExist();
    }

    private void formsOnlyOnceAllAreUp() {
        start(0);
        start(1);
        awaitDetail(0, "once all its storage brokers are up. No answer from " + members.get(2));
        assertThatThrownBy(() -> start(0)).hasMessageContaining("another broker uses it");
        start(2);
        commit(0, 1351, 1352, 1353, 3 * MIB, 100);
    }

    private void aSecondBrokerInAMembersPlaceIsNamedAndGetsNothing() {
        int leader = awaitLeader();
        int copied = (leader + 1) % 3;
        var settings = new ClusterSettings(members, copied, home.resolve("twin"), home.resolve("twin-shm"), MIB);
        try (Broker second = ToyMember.startBroker(
                        "second",
                        "127.0.0.1:0",
                        brokers.stream().map(each -> each.urls().get(0)).toList());
                var twin = ReplicatedLog.start(settings, second.attachStore(), new Tally())) {
            awaitDetail(leader, "Two brokers run as the storage broker " + members.get(copied));
            commit(MIB);
            assertThat(twin.status().detail()).contains("No answer from", members.get(leader));
        }
        assertThat(home.resolve("twin/current")).doesNotExist();
    }

    private void aBusyReplicaHoldsUpNobody() {
        int leader = awaitLeader();
        int slow = (leader + 1) % 3;
        replicas[slow].busy = true;
        logs[slow].offer(Tally.command(-1, 10));
        commit(3 * MIB);
        assertThat(replicas[slow].state.count()).isEqualTo(expected.count() - 1);
        replicas[slow].busy = false;
        commit(10);
    }

    /** The last command is on two disks. With one wiped and one away, the third must not lead. */
    private void anEmptyMemberGivesNoMajority() throws IOException {
        int leader = awaitLeader();
        int behind = (leader + 1) % 3;
        int wiped = (leader + 2) % 3;
        stop(behind);
        commit(10);
        stop(leader);
        stop(wiped);
        SyncedFiles.deleteTree(home.resolve("log" + wiped));
        start(behind);
        start(wiped);
        awaitDetail(wiped, "waits for 2 others to elect a leader");
        start(leader);
        commit();
    }

    /** It joins in a new term, so Aeron gives it the leader's segments, which do not begin where its own would have. */
    private void aMemberRejoinsAfterTheLogWasTrimmedPastIt() throws IOException {
        int away = awaitLeader();
        long seen = expected.count();
        stop(away);
        commit(IntStream.generate(() -> MIB).limit(12).toArray());
        int leader = awaitLeader();
        do {
            commit(MIB, 10);
        } while (!hasSnapshotLateInASegment(leader));
        Await.until(() -> segments(leader).size() <= 2, () -> "trimming: " + segments(leader));
        assertThat(logs[leader].status().lagBytes().get(away)).isEqualTo(-1);
        stop(3 - away - leader);
        awaitDetail(leader, "A leader needs");
        start(away);
        commit(MIB);
        assertThat(replicas[away].restoredCount).isGreaterThan(seen);
        start(3 - away - leader);
        commit(10);
    }

    private void aFlippedBitIsReportedAndHealed() throws IOException {
        int victim = (awaitLeader() + 1) % 3;
        stop(victim);
        Path segment = segments(victim).get(0);
        byte[] bytes = Files.readAllBytes(segment);
        int frame = IntStream.range(0, bytes.length)
                .filter(i -> bytes[i] != 0)
                .findFirst()
                .orElseThrow();
        bytes[frame + Frames.HEADER] ^= 4;
        Files.write(segment, bytes);
        start(victim);
        awaitDetail(victim, segment + " is damaged at byte " + frame);
        commit(10);
    }

    private void anUnfitLeaderHandsOver() {
        Tally unfit = replicas[awaitLeader()];
        unfit.health = new Replica.Health("It is unwell.", true);
        Await.until(() -> Stream.of(replicas).anyMatch(each -> each != unfit && each.leading), this::describe);
        commit(10);
        unfit.health = new Replica.Health("", true);
    }

    private void aMemberIsReplacedButNotAMajority() throws IOException {
        stop(2);
        SyncedFiles.deleteTree(home.resolve("log2"));
        members = List.of("a", "e", "d");
        stop(0);
        start(0);
        awaitDetail(0, "The list a, e, d is refused, since it leaves out a majority");
        commit(10);

        members = List.of("a", "b", "d");
        start(2);
        stop(0);
        start(0);
        awaitDetail(2, "become a, b, d once that list is also given to b.");
        assertThat(logs[0].members()).containsExactly("a", "b", "c");
        stop(1);
        start(1);
        Await.until(() -> logs[2].status().role().equals("follower"), this::describe);
        commit(10);
        assertThat(logs).allMatch(log -> log.members().equals(members));
    }

    /** Offers commands of these lengths, and waits until all members that are up and not busy have all so far. */
    private void commit(int... lengths) {
        int leader = awaitLeader();
        for (int length : lengths) {
            byte[] command = Tally.command(expected.count() + 1, length);
            expected = Tally.after(expected, command);
            logs[leader].offer(command);
        }
        for (Tally replica : replicas) {
            if (replica != null && !replica.busy) {
                Await.until(() -> replica.state.equals(expected), () -> expected + " in " + describe());
                assertThat(replica.violation).isEmpty();
            }
        }
    }

    private int awaitLeader() {
        var leader = new AtomicInteger();
        Await.until(
                () -> IntStream.range(0, 3)
                        .peek(leader::set)
                        .anyMatch(
                                i -> logs[i] != null && logs[i].status().role().equals("leader")),
                () -> "a leader in " + describe());
        return leader.get();
    }

    private void awaitDetail(int member, String words) {
        Await.until(() -> logs[member].status().detail().contains(words), () -> words + " in " + describe());
    }

    private void start(int member) {
        var settings =
                new ClusterSettings(members, member, home.resolve("log" + member), home.resolve("shm" + member), MIB);
        var replica = new Tally();
        logs[member] = ReplicatedLog.start(settings, ports.get(member), replica);
        replicas[member] = replica;
    }

    private void stop(int member) {
        logs[member].close();
        assertThat(replicas[member].leading).isFalse();
        logs[member] = null;
        replicas[member] = null;
    }

    private boolean hasSnapshotLateInASegment(int member) throws IOException {
        long base =
                Long.parseLong(segments(member).get(0).getFileName().toString().replaceAll("^0-|\\.rec$", ""));
        long position = Snapshot.read(home.resolve("log" + member + "/current/snapshot"))
                .position();
        return Math.floorMod(position - base, Frames.SEGMENT_LENGTH) >= Frames.TERM_LENGTH;
    }

    private List<Path> segments(int member) {
        File[] files =
                home.resolve("log" + member + "/current/archive").toFile().listFiles();
        return Stream.of(files)
                .map(File::toPath)
                .filter(file -> file.toString().endsWith(".rec"))
                .toList();
    }

    private String describe() {
        return IntStream.range(0, 3)
                .mapToObj(i -> logs[i] == null ? "stopped" : logs[i].status() + " " + replicas[i].state)
                .collect(Collectors.joining("\n"));
    }
}
