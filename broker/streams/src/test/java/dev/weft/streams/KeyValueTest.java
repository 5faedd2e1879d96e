package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class KeyValueTest extends OnOneSite {
    private KeyValue bucket;

    @BeforeEach
    void addBucket() {
        streams.add(BucketSpec.of("config").withHistory(3).stream()).block(LIMIT);
        bucket = streams.keyValue("config");
    }

    @Test
    void aKeyHasItsLatestValueAndSomeHistoryThroughARestart() {
        numbered(0, 5).forEach(text -> bucket.put("users.1", bytes(text)).block(LIMIT));
        bucket.put("users.2", bytes("other")).block(LIMIT);
        bucket.delete("users.2").block(LIMIT);
        restart();

        assertThat(bucket.get("users.1").block(LIMIT))
                .matches(entry -> entry.text().equals("m4") && entry.revision() == 5);
        assertThat(bucket.get("users.2").block(LIMIT)).isNull();
        assertThat(bucket.get("users").block(LIMIT)).isNull();
        assertThat(history("users.1")).containsExactly("m2", "m3", "m4");
        assertThat(history("users.2")).containsExactly("other", "");
        assertThat(bucket.keys("users.*").collectList().block(LIMIT)).containsExactly("users.1");

        bucket.purge("users.1").block(LIMIT);
        assertThat(history("users.1")).containsExactly("");
    }

    @Test
    void aPurgeThatIsRefusedLeavesThePutsBesideItAlone() {
        streams.edit("KV_config", spec -> spec.withMaxPerSubject(0)).block(LIMIT);

        List<Boolean> stored = Flux.range(0, 100)
                .flatMapSequential(i -> (i == 50 ? bucket.purge("k") : bucket.put("k", bytes("v")))
                        .thenReturn(true)
                        .onErrorReturn(error -> error.getMessage().contains("limit for each subject"), false))
                .collectList()
                .block(LIMIT);

        assertThat(stored).containsOnlyOnce(false).element(50).isEqualTo(false);
        assertThat(history("k")).hasSize(99);
    }

    @Test
    void ofThoseWhoRaceForOneRevisionOneWins() {
        long first = bucket.create("count", bytes("0")).block(LIMIT);
        assertFails(bucket.create("count", bytes("1")), Reason.WRONG_SEQUENCE, "has a value");

        List<Long> won = Flux.range(0, 50)
                .flatMap(
                        i -> bucket.compareAndSet("count", first, bytes("" + i)).onErrorComplete(WeftException.class))
                .collectList()
                .block(LIMIT);

        assertThat(won).containsExactly(first + 1);
        assertFails(bucket.delete("count", first), Reason.WRONG_SEQUENCE, "has the revision 2");
        bucket.delete("count", first + 1).block(LIMIT);
        assertThat(bucket.create("count", bytes("anew")).block(LIMIT)).isEqualTo(first + 3);
    }

    @Test
    void aValueThatExpiresBringsNoEarlierOneBack() {
        bucket.put("lock", bytes("old")).block(LIMIT);
        bucket.put("lock", bytes("held"), Duration.ofMillis(300)).block(LIMIT);
        restart();

        Await.until(() -> assertThat(bucket.get("lock").block(LIMIT)).isNull());
        assertThat(bucket.create("lock", bytes("mine"), Duration.ofMinutes(1)).block(LIMIT))
                .isEqualTo(3);
    }

    @Test
    void aWatchBeginsWithThePresentValuesAndMissesNoChangeAtARestart() {
        Stream.of("a.1", "a.2", "b", "a.1")
                .forEach(key -> bucket.put(key, bytes("v")).block(LIMIT));
        var seen = new CopyOnWriteArrayList<String>();
        bucket.watch("a.*")
                .onErrorComplete()
                .subscribe(
                        entry -> seen.add(entry.key() + "@" + entry.revision() + (entry.isDeleted() ? " gone" : "")));
        Await.until(() -> assertThat(seen).hasSize(2));

        restart();
        bucket.put("b", bytes("v")).then(bucket.delete("a.2")).block(LIMIT);

        Await.until(() -> assertThat(seen).containsExactly("a.2@2", "a.1@4", "a.2@6 gone"));
    }

    @Test
    void aLargeValueComesBackAndMistakesAreNamed() {
        var large = new byte[(4 << 20) - 24];
        new Random(1).nextBytes(large);
        bucket.put("large", large).block(LIMIT);

        assertThat(bucket.get("large").block(LIMIT).value()).isEqualTo(large);
        assertFails(bucket.get("a.*"), Reason.BAD_SUBJECT, "key");
        assertFails(bucket.put("a b", large), Reason.BAD_SUBJECT, "key");
        assertFails(streams.keyValue("none").get("a"), Reason.NO_STREAM, "no bucket");
        assertFails(streams.keyValue("none").put("a", bytes("")), Reason.NO_STREAM, "no bucket");
    }

    @Test
    void aDamagedValueIsNotTakenForNone() throws IOException {
        bucket.put("a", bytes("older"))
                .then(bucket.put("a", bytes("victim")))
                .then(bucket.put("b", bytes("later")))
                .block(LIMIT);
        site.stopStore();
        site.flipBitIn("victim");
        site.startStore();

        assertFails(bucket.get("a"), Reason.STORAGE, "damaged", "delete it");
        assertFails(bucket.watch("a"), Reason.GAP, "damaged");
        assertThat(bucket.get("b").block(LIMIT).text()).isEqualTo("later");
        streams.delete("KV_config", 2).block(LIMIT);
        assertThat(bucket.get("a").block(LIMIT).text()).isEqualTo("older");
    }

    private List<String> history(String key) {
        return bucket.history(key).map(KeyValueEntry::text).collectList().block(LIMIT);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
