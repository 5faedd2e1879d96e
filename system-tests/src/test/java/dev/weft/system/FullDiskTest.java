package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A disk that is really full refuses durable messages in plain words, and harms nothing else. */
@Order(2)
class FullDiskTest {
    private static final int LINES = 1000;

    @RegisterExtension
    final Lab lab = new Lab();

    private Storage storage;

    @Test
    void oneReplicaKeepsWhatItHasAndGoesOnAfterAPurge() {
        storage = new Storage(lab, 1, 24);
        Site site = storage.sites.getFirst();
        List<String> stored = publishUntilRefused();

        site.takeEveryByte();
        site.restart().awaitLog("ready");

        assertRefused("nothing was stored");
        assertLiveMessagesPass(site, site);
        assertThat(read()).isEqualTo(stored);
        storage.stream("purge", "orders");
        site.giveSpaceBack();
        publish("again");
        assertThat(read()).containsExactly("again");
        Outcomes.assertNoStackTrace(site.broker());
    }

    @Test
    @Extended
    void threeReplicasKeepWhatTheyHaveAndGoOnAfterAPurgeOrWithMoreSpace() {
        storage = new Storage(lab, 3, 32, "--silence-limit", "30s");
        List<String> stored = publishUntilRefused();

        storage.leader().restart().awaitLog("ready");
        assertThat(read()).isEqualTo(stored);
        storage.stream("purge", "orders");
        publish("purged");

        List<Site> followers = storage.others(storage.leader());
        followers.forEach(FullDiskTest::awaitSpaceOfThePurge);
        followers.forEach(Site::takeEveryByte);
        Wait.patiently("the leader to hear of it")
                .until(() -> storage.outside
                                .weft("pub", "orders.probe", "x", "--durable")
                                .awaitExit()
                        == 1);
        assertRefused("Free some space");
        followers.stream()
                .map(Site::restart)
                .toList()
                .forEach(broker -> broker.awaitLog("ready").awaitLog("is full"));
        Wait.patiently("the leader to step down")
                .until(() -> storage.sites.stream().noneMatch(Site::leads));
        assertRefused("no leader");
        assertLiveMessagesPass(followers.getFirst(), followers.getLast());
        followers.getFirst().giveSpaceBack();
        Wait.patiently("room").until(() -> pub("freed").awaitExit() == 0);
        assertThat(read()).containsExactly("purged", "freed");
        storage.sites.forEach(site -> Outcomes.assertNoStackTrace(site.broker()));
    }

    /** Returns the lines that were acknowledged, without their padding. */
    private List<String> publishUntilRefused() {
        String script = "seq -f '%-30000g' " + LINES + " | \"$0\" pub orders.eu --durable --lines";
        Child publisher = storage.outside.start(
                "pub", List.of("sh", "-c", script, Lab.ROOT.resolve("weft").toString()));
        assertThat(publisher.awaitExit()).isOne();
        assertThat(publisher.errors()).contains("full", "purge");
        int count =
                Integer.parseInt(publisher.errors().lines().toList().getLast().replace("acknowledged ", ""));
        assertThat(count).isBetween(100, LINES - 1);
        return IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
    }

    private void assertRefused(String words) {
        Child publisher = pub("refused" + " ".repeat(10_000));
        assertThat(publisher.awaitExit()).isOne();
        assertThat(publisher.errors()).contains("full", words).endsWith("acknowledged 0\n");
    }

    /** On a subject that the stream captures, too, though their publisher is then told. */
    private static void assertLiveMessagesPass(Site from, Site to) {
        Child subscriber = to.host.sub("orders.live", "--count", "1");
        Child publisher = from.host.weft("pub", "orders.live", "it works");
        assertThat(publisher.awaitExit()).isOne();
        assertThat(publisher.errors()).contains("its stream has not confirmed it", "full");
        assertThat(subscriber.awaitSuccess().output()).isEqualTo("it works\n");
    }

    private void publish(String text) {
        pub(text).awaitSuccess();
    }

    private Child pub(String text) {
        return storage.outside.weft("pub", "orders.eu", text, "--durable", "--id", text.strip());
    }

    private List<String> read() {
        Child reader = storage.outside
                .weft("stream", "read", "orders", "--filter", "orders.eu", "--timeout", "60s")
                .awaitSuccess();
        try (Stream<String> lines = Files.lines(reader.outputFile())) {
            return lines.map(String::strip).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void awaitSpaceOfThePurge(Site site) {
        String streams = site.data.resolve("replicated").toString();
        Wait.patiently("the purge to free the disk of " + site)
                .until(() -> site.host
                        .run("find", streams, "-ignore_readdir_race", "-size", "+1M")
                        .isBlank());
    }
}
