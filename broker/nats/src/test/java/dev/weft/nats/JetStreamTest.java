package dev.weft.nats;

import static dev.weft.nats.ApiClient.codeOf;
import static dev.weft.nats.RawClient.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.weft.fabric.tck.Await;
import dev.weft.nats.ApiClient.Pulled;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the comparison with nats-server leaves out. Each test has streams of its own. */
class JetStreamTest {
    private static Site site;

    private final ApiClient client = new ApiClient(site.raw(""), "c" + System.nanoTime());

    @BeforeAll
    static void start(@TempDir Path data) {
        site = new Site().start().startStore(data);
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'mirror':{'name':'default'}",
                "'sources':[{'name':'a'}]",
                "'republish':{'src':'>','dest':'b.>'}",
                "'compression':'s2'",
                "'first_seq':7",
                "'not_yet_invented':true"
            })
    void aSettingThatWeftLacksIsRefusedByName(String setting) {
        JsonObject answer = client.api("STREAM.CREATE.lacks", "{'name':'lacks'," + setting + "}");

        assertThat(answer.getObject("error").getString("description")).contains(setting.split("'")[1], "not supported");
        assertThat(codeOf(client.api("STREAM.INFO.lacks", ""))).isEqualTo(10059);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "[]", "{'name':7}", "{'name':'bad','max_msgs':1.5}", "{'name':'bad','subjects':'a'}"})
    void badJsonIsAnsweredAndTheClientGoesOn(String json) {
        assertThat(codeOf(client.api("STREAM.CREATE.bad", json))).isEqualTo(10025);
        assertThat(client.raw.flush()).isEmpty();
    }

    @Test
    void messagesWithoutAReplySubjectAreStoredInOrderThoughTheClientLeavesAtOnce() {
        add("plain", "");
        var burst = new StringBuilder();
        for (int i = 1; i <= 3000; i++) {
            burst.append(publish("plain." + i % 7, Integer.toString(i)));
        }

        site.raw("").send(burst.toString()).close();

        client.addConsumer("plain", "all", "'max_ack_pending':-1");
        assertThat(client.pull("plain.all", 3000, ""))
                .hasSize(3000)
                .allMatch(each -> each.text().equals(Long.toString(each.sequence())));
    }

    @Test
    void aPullEndsWithAStatusThatSaysWhy() {
        add("ends", "");
        client.addConsumer("ends", "c", "'max_batch':5");

        assertThat(statusOf(client.pull("ends.c", 1, "'no_wait':true"))).startsWith("NATS/1.0 404 No Messages|");
        assertThat(statusOf(client.pull("ends.c", 6, ""))).startsWith("NATS/1.0 409 Exceeded MaxRequestBatch of 5|");
        client.store("ends.a", "", "x".repeat(500));
        assertThat(statusOf(client.pull("ends.c", 1, "'max_bytes':100")))
                .startsWith("NATS/1.0 409 Message Size Exceeds MaxBytes|");
        List<Pulled> some = client.pull("ends.c", 3, "'expires':300000000");
        assertThat(some).hasSize(2);
        assertThat(statusOf(some)).startsWith("NATS/1.0 408 Request Timeout|").contains("Nats-Pending-Messages: 2|");

        client.raw.send(publish("$JS.API.CONSUMER.MSG.NEXT.ends.c " + client.newInbox(), "1"));
        var other = new ApiClient(site.raw(""), "remover");
        Await.until(() -> assertThat(other.api("CONSUMER.INFO.ends.c", "").getInt("num_waiting"))
                .isOne());
        other.api("CONSUMER.DELETE.ends.c", "");
        assertThat(client.raw.next()).contains("|NATS/1.0 409 Consumer Deleted|");
    }

    @Test
    void aMessageComesAgainUntilItsAttemptsAreSpentAndAnAdvisorySaysSo() {
        add("spent", "");
        client.addConsumer("spent", "c", "'ack_wait':100000000,'max_deliver':2");
        RawClient watcher = site.raw("").send("SUB $JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES.spent.c 1|");
        watcher.flush();
        client.store("spent.a", "", "poison");

        assertThat(client.pull("spent.c", 2, "")).extracting(Pulled::attempt).containsExactly(1, 2);

        assertThat(ApiClient.parse(watcher.next().replaceFirst(".*\\|", "")))
                .containsEntry("stream_seq", 1)
                .containsEntry("deliveries", 2);
        assertThat(statusOf(client.pull("spent.c", 1, "'no_wait':true"))).contains("404");
    }

    @Test
    void aConsumerByKeyHasOneMessageOfEachKeyOut() {
        add("keyed", "");
        client.addConsumer("keyed", "c", "'metadata':{'weft-order':'key'}");
        List.of("ann", "ann", "bob").forEach(key -> client.store("keyed.a", "key: " + key, ""));

        List<Pulled> first = client.pull("keyed.c", 2, "");
        assertThat(first).extracting(Pulled::sequence).containsExactly(1L, 3L);
        assertThat(statusOf(client.pull("keyed.c", 1, "'expires':100000000"))).contains("408");

        client.answer(first.get(0), "+ACK");
        assertThat(client.pull("keyed.c", 1, "")).extracting(Pulled::sequence).containsExactly(2L);
    }

    @Test
    void aWorkQueueForgetsWhatIsAcknowledgedAndHasOneConsumerForEachSubject() {
        add("work", ",'retention':'workqueue'");
        client.addConsumer("work", "a", "'filter_subject':'work.a'");
        client.store("work.a", "", "1");
        client.store("work.b", "", "2");

        client.answer(client.pull("work.a", 1, "").get(0), "+ACK");

        assertThat(codeOf(client.tryAddConsumer("work", "b", "'filter_subject':'work.*'")))
                .isEqualTo(10100);
        Await.until(() -> assertThat(client.api("STREAM.INFO.work", "").getObject("state"))
                .containsEntry("messages", 1)
                .containsEntry("first_seq", 2));
    }

    @Test
    void aPushWaitsForAClientThatDoesNotAnswerFlowControl() {
        add("flow", "");
        for (int i = 0; i < 100; i++) {
            client.store("flow.a", "", "x".repeat(100_000));
        }
        client.addConsumer("flow", "c", "'deliver_subject':'pushed','flow_control':true,'idle_heartbeat':100000000");
        RawClient subscriber = site.raw("").send("SUB pushed 1|");

        var sequences = new ArrayList<Long>();
        int stalls = 0;
        while (sequences.size() < 100) {
            Pulled next = Pulled.of(subscriber.next());
            if (!next.isStatus()) {
                sequences.add(next.sequence());
            } else if (next.text().contains("Nats-Consumer-Stalled")) {
                stalls++;
                subscriber.send(publish(next.text().replaceAll(".*Stalled: ([^|]+).*", "$1"), ""));
            }
        }

        assertThat(stalls).isPositive();
        assertThat(sequences).isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
    }

    @Test
    void whatIsOnItsWayToASubscriptionThatEndsGoesToTheNextAtOnce() {
        add("back", "");
        client.addConsumer("back", "c", "'deliver_subject':'one.only','ack_wait':3600000000000");
        for (int i = 0; i < 5; i++) {
            client.store("back.a", "", "");
        }

        RawClient first = site.raw("").send("SUB one.only 1|UNSUB 1 1|");
        assertThat(Pulled.of(first.next()).sequence()).isOne();
        assertThat(first.flush()).isEmpty();

        RawClient second = site.raw("").send("SUB one.only 1|");
        assertThat(LongStream.range(0, 4).mapToObj(i -> Pulled.of(second.next())))
                .allMatch(each -> each.attempt() == 1)
                .extracting(Pulled::sequence)
                .containsExactlyInAnyOrder(2L, 3L, 4L, 5L);
    }

    @Test
    void manyGetsOfALargeMessageAtOnceAreAllAnswered() {
        add("large", ",'allow_direct':true");
        String value = "x".repeat(900_000);
        client.store("large.a", "", value);

        client.raw.send(publish("$JS.API.DIRECT.GET.large.large.a " + client.newInbox(), "")
                .repeat(200));

        for (int i = 0; i < 200; i++) {
            assertThat(client.raw.next().endsWith(value))
                    .as("answer %d has the value", i)
                    .isTrue();
        }
    }

    @Test
    void eachSubscriberOfADeliverSubjectGetsEveryMessage() {
        add("both", "");
        RawClient subscriber = site.raw("").send("SUB both 1|SUB both 2|");
        subscriber.flush();
        client.store("both.a", "", "early");

        client.addConsumer("both", "c", "'deliver_subject':'both'");
        client.store("both.a", "", "late");

        assertThat(Stream.generate(subscriber::next)
                        .limit(4)
                        .map(each -> each.replaceAll("MSG both.a (\\d) .*\\|", "$1 ")))
                .containsExactlyInAnyOrder("1 early", "2 early", "1 late", "2 late");
    }

    @Test
    void ofThoseWhoMakeOneConsumerAtOnceOnlyTheFirstChoosesItsDeliverSubject() {
        add("race", "");
        String request = "{\"stream_name\":\"race\",\"config\":{\"durable_name\":\"c\",\"deliver_subject\":\"%s\"}}";
        client.raw.send("SUB first 1|SUB second 2|"
                + publish("$JS.API.CONSUMER.CREATE.race.c " + client.newInbox(), request.formatted("first"))
                + publish("$JS.API.CONSUMER.CREATE.race.c " + client.newInbox(), request.formatted("second")));

        assertThat(List.of(client.raw.next(), client.raw.next()))
                .anyMatch(answer -> answer.contains("\"deliver_subject\":\"first\""))
                .anyMatch(answer -> answer.contains("10013"));
    }

    @Test
    void aSubscriberCanWatchTheRequestsAndTheAcknowledgements() {
        add("watched", "");
        client.addConsumer("watched", "c", "");
        client.store("watched.a", "", "");
        RawClient watcher = site.raw("").send("SUB $JS.API.CONSUMER.MSG.NEXT.watched.* 1|SUB $JS.ACK.watched.> 2|");
        watcher.flush();

        client.answer(client.pull("watched.c", 1, "").get(0), "+TERM");

        assertThat(watcher.next()).endsWith("{\"batch\":1}");
        assertThat(watcher.next()).endsWith("|+TERM");
    }

    @Test
    void anInterestStreamKeepsAMessageThatOneConsumerHasGivenUpOnUntilThatIsAcknowledged() {
        add("interest", ",'retention':'interest'");
        client.addConsumer("interest", "fails", "'max_deliver':1");
        client.addConsumer("interest", "works", "");
        client.store("interest.a", "", "poison");
        Pulled failed = client.pull("interest.fails", 1, "").get(0);

        client.answer(failed, "-NAK");
        client.answer(client.pull("interest.works", 1, "").get(0), "+ACK");
        client.addConsumer("interest", "fails", "'max_deliver':1,'description':'saved anew'");
        client.api("CONSUMER.DELETE.interest.works", "");
        assertThat(client.api("STREAM.MSG.GET.interest", "{'seq':1}")).containsKey("message");

        client.answer(failed, "+ACK");
        assertThat(codeOf(client.api("STREAM.MSG.GET.interest", "{'seq':1}"))).isEqualTo(10037);
    }

    @Test
    void aConsumerIsNotIdleWhileARetryIsToCome() {
        add("idle", "");
        client.store("idle.a", "", "");
        client.addConsumer("idle", "c", "'inactive_threshold':1000000000");
        Pulled message = client.pull("idle.c", 1, "").get(0);
        client.answer(message, "-NAK 1m");
        client.addConsumer("idle", "unused", "'inactive_threshold':1500000000");

        Await.until(() ->
                assertThat(codeOf(client.api("CONSUMER.INFO.idle.unused", ""))).isEqualTo(10014));

        assertThat(client.api("CONSUMER.INFO.idle.c", "")).containsEntry("num_ack_pending", 1);
        assertThat(statusOf(client.pull("idle.c", 1, "'no_wait':true"))).contains("404");
        client.answer(message, "+ACK");
        Await.until(
                () -> assertThat(codeOf(client.api("CONSUMER.INFO.idle.c", ""))).isEqualTo(10014));
    }

    @Test
    void aSubjectThatIsTooLongForAStreamIsRefused() {
        add("long", "");

        assertThat(client.store("long." + "x".repeat(245), "", "")
                        .getObject("error")
                        .getString("description"))
                .contains("243 bytes");
        assertThat(client.store("long." + "x".repeat(238), "", "")).containsEntry("seq", 1);
    }

    @Test
    void aRequestWithoutAReplySubjectIsCarriedOut() {
        add("silent", "");
        client.store("silent.a", "", "");

        client.raw.send(publish("$JS.API.STREAM.PURGE.silent", ""));

        Await.until(() -> assertThat(client.api("STREAM.INFO.silent", "").getObject("state"))
                .containsEntry("messages", 0));
    }

    @Test
    void anInfoThatNeedsTwoLongSearchesIsAnswered() {
        add("many", "");
        client.raw.send(LongStream.range(0, 5000)
                .mapToObj(i -> publish("many." + i % 2 + "." + i, ""))
                .collect(Collectors.joining()));
        client.store("many.last", "", "");

        JsonObject state =
                client.api("STREAM.INFO.many", "{'subjects_filter':'many.1.*'}").getObject("state");

        assertThat(state).containsEntry("num_subjects", 5001);
        assertThat(state.getObject("subjects")).hasSize(2500);
    }

    private void add(String name, String settings) {
        assertThat(client.api(
                        "STREAM.CREATE." + name, "{'name':'%s','subjects':['%1$s.>']%s}".formatted(name, settings)))
                .doesNotContainKey("error");
    }

    private static String statusOf(List<Pulled> answers) {
        Pulled last = answers.get(answers.size() - 1);
        assertThat(last.isStatus()).isTrue();
        return last.text();
    }
}
