package dev.weft.nats;

import static dev.weft.nats.RawClient.CLOSED;
import static dev.weft.nats.RawClient.publish;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Direction;
import dev.weft.fabric.tck.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ProtocolTest {
    private final Site site = new Site();

    @AfterEach
    void stop() {
        site.close();
    }

    @Test
    void aClientNeedNotConnectAndIsThenVerboseAndPedantic() {
        RawClient client = site.start().raw();

        assertThat(client.info).contains("\"headers\":true", "\"max_payload\":1048576", "\"proto\":1");
        assertThat(client.send("sub a.*\t 1\n").flush()).containsExactly("+OK");
        assertThat(client.send(publish("a.*", "hi")).flush())
                .containsExactly("-ERR 'Invalid Publish Subject'", "+OK", "MSG a.* 1 2|hi");
    }

    @Test
    void headersKeepTheirCaseOrderRepeatsAndStatusAndAreLeftOutForThoseWhoTakeNone() {
        RawClient plain =
                site.start().raw("'headers':false,'no_responders':false").send("SUB a 7|");
        RawClient client = site.raw("").send("SUB a 1|");
        plain.flush();

        client.send(publish("a in", "NATS/1.0 409 Some text|b:1|A: 2|b:  3||", "x"))
                .send(publish("a", "", "none"))
                .send(publish("a", "not a block", "y"));

        assertThat(client.flush())
                .containsExactly(
                        "HMSG a 1 in 44 45|NATS/1.0 409 Some text|b: 1|A: 2|b: 3||x",
                        "MSG a 1 4|none",
                        "HMSG a 1 11 12|not a blocky");
        assertThat(plain.flush()).containsExactly("MSG a 7 in 1|x", "MSG a 7 4|none", "MSG a 7 1|y");
    }

    @Test
    void aSubscriptionGetsWhatCameBeforeItsEndAndNoMoreThanItsMaximum() {
        RawClient client = site.start().raw("");

        client.send("SUB a 1|SUB b 2|UNSUB 2 2|SUB b 2|UNSUB nobody|" + publish("a", "1") + "UNSUB 1 |"
                + publish("a", "2"));
        client.send(publish("b", "1") + publish("b", "2") + publish("b", "3"));

        assertThat(client.flush()).containsExactly("MSG a 1 1|1", "MSG b 2 1|1", "MSG b 2 1|2");
        Await.until(() -> assertThat(site.broker.status().subscriptions()).isZero());
    }

    @Test
    void aMemberAtItsMaximumLeavesTheOtherJobsToItsGroup() {
        RawClient brief = site.start().raw("").send("SUB jobs q 1|UNSUB 1 2|");
        RawClient other = site.raw("").send("SUB jobs q 1|");
        brief.flush();
        other.flush();

        site.raw("").send(publish("jobs", "x").repeat(20)).flush();

        assertThat(brief.flush()).hasSize(2);
        assertThat(other.flush()).hasSize(18);
    }

    @Test
    void aRequestThatReachesNobodyIsAnsweredAtOnce() {
        RawClient client = site.start().raw("'echo':false").send("SUB in.* 1|SUB own 2|SUB left q 3|UNSUB 3|");

        client.send(publish("nobody in.1", "")
                + publish("own in.2", "")
                + publish("left in.3", "")
                + publish("nobody elsewhere", ""));

        assertThat(client.flush())
                .containsExactly(
                        "HMSG in.1 1 38 38|NATS/1.0 503|Nats-Subject: nobody||",
                        "HMSG in.2 1 35 35|NATS/1.0 503|Nats-Subject: own||",
                        "HMSG in.3 1 36 36|NATS/1.0 503|Nats-Subject: left||");
    }

    @Test
    void withoutEchoAClientsJobsGoToTheOtherMembers() {
        RawClient quiet = site.start().raw("'echo':false").send("SUB jobs q 1|SUB jobs alone 2|");
        RawClient other = site.raw("").send("SUB jobs q 1|");
        other.flush();

        assertThat(quiet.send(publish("jobs", "x").repeat(10)).flush()).isEmpty();
        assertThat(other.flush()).hasSize(10);
    }

    @Test
    void aMessageOfTheLargestSizeArrivesWhole() {
        RawClient client = site.start().raw("").send("SUB big 1|");
        String payload = "0123456789abcdef".repeat(65_536);

        client.send(publish("big r", payload)).send(publish("big", "after"));

        assertThat(client.next()).isEqualTo("MSG big 1 r 1048576|" + payload);
        assertThat(client.next()).isEqualTo("MSG big 1 5|after");
    }

    @Test
    void aLargeMessageThatEndsItsSubscriptionCountsAsDelivered() {
        RawClient client = site.start().raw("").send("SUB big 1|UNSUB 1 1|" + publish("big", "x".repeat(900_000)));

        assertThat(client.next()).startsWith("MSG big 1 900000|");

        Await.until(() -> assertThat(site.broker.status().subscriptions()).isZero());
        assertThat(site.broker.counters().messages("nats", Direction.OUT)).isEqualTo(1);
    }

    @Test
    void whatBreaksTheProtocolGetsItsErrorAndEndsTheConnection() {
        site.start();
        Map.of(
                        "HELLO|",
                        "Unknown Protocol Operation",
                        "PUB a 1|xy|",
                        "Unknown Protocol Operation",
                        "PUB a 1048577|",
                        "Maximum Payload Violation",
                        "SUB " + "a".repeat(5000),
                        "maximum control line exceeded",
                        "SUB a " + "1".repeat(129) + "|",
                        "maximum control line exceeded",
                        "CONNECT {\"protocol\":2}|",
                        "invalid client protocol",
                        "CONNECT {\"no_responders\":true}|",
                        "no responders requires headers support")
                .forEach((sent, error) ->
                        assertThat(site.raw().send(sent).until(CLOSED)).containsExactly("-ERR '" + error + "'"));
        for (String sent : List.of(
                "PUB a x|",
                "PUB a -1|",
                "CONNECT {|",
                "CONNECT {\"a\":" + "[".repeat(2000) + "]".repeat(2000) + "}|",
                "HPUB a 0 0||",
                "SUB a|")) {
            assertThat(site.raw().send(sent).until(CLOSED)).as(sent).isEmpty();
        }
        assertThat(site.raw("")
                        .send(publish("a", "NATS/1.0|a: " + "b".repeat(70_000) + "||", ""))
                        .until(CLOSED))
                .containsExactly("-ERR 'Maximum Payload Violation'");
    }

    @Test
    void aNameThatCannotBeUsedIsRefusedAndTheConnectionGoesOn() {
        RawClient client = site.start().raw("");
        String tooLong = "a".repeat(256);

        client.send("SUB a..b 1|SUB a.>.b 2|SUB " + tooLong + " 3|SUB a " + "q".repeat(65)
                + " 4|SUB $stream.> 5|SUB x*y.> 6|");
        client.send(publish(tooLong, "") + publish("$stream.list", "") + publish("a..b", "") + publish("x*y.>", "ok"));

        assertThat(client.flush())
                .containsExactlyInAnyOrder(
                        "-ERR 'Invalid Subject'",
                        "-ERR 'Invalid Subject'",
                        "-ERR 'Permissions Violation for Subscription to \"" + tooLong + "\"'",
                        "-ERR 'Permissions Violation for Subscription to \"a\" using queue \"" + "q".repeat(65) + "\"'",
                        "-ERR 'Permissions Violation for Subscription to \"$stream.>\"'",
                        "-ERR 'Permissions Violation for Publish to \"" + tooLong + "\"'",
                        "-ERR 'Permissions Violation for Publish to \"$stream.list\"'",
                        "MSG x*y.> 6 2|ok");
    }

    @Test
    void aClientBeyondMaxClientsIsToldSo() {
        site.change = settings -> settings.withMaxClients(1);
        RawClient first = site.start().raw("");

        assertThat(site.raw().connect("").until(CLOSED)).containsExactly("-ERR 'maximum connections exceeded'");
        first.close();
        Await.until(() -> assertThat(site.raw().connect("").flush()).isEmpty());
    }

    @Test
    void anyNameWillDo() {
        site.start();
        for (String name : List.of(
                "", " ", "\\ud800", "\\u200b", "\\u2003\\u0000", "\\ud83d\\ude00".repeat(100), "x".repeat(3000))) {
            assertThat(site.raw().connect("'name':'" + name + "'").flush())
                    .as(name)
                    .isEmpty();
        }
    }

    @Test
    void aBrokerThatStopsDoesNotTellANewClientThatItIsFull() throws InterruptedException {
        RawClient old = site.start().raw().connect("'protocol':1");
        old.flush();
        RawClient late = site.raw();

        var stopper = new Thread(site.broker::close);
        stopper.start();
        assertThat(old.next()).contains("\"ldm\":true");

        assertThat(late.connect("").flush()).containsExactly(CLOSED);
        old.close();
        stopper.join();
    }

    @Test
    void theFirstPingComesSoonAfterConnect() {
        assertThat(site.start().raw("").nextOrPing()).isEqualTo("PING");
    }

    @Test
    void aClientThatAnswersNoPingIsClosedWithHalfALineUnread() {
        site.pingInterval = Duration.ofMillis(50);
        RawClient client = site.start().raw().send("PUB half");

        assertThat(client.nextOrPing()).isEqualTo("PING");
        assertThat(client.until(CLOSED)).containsExactly("-ERR 'Stale Connection'");
    }

    @Test
    void whatAClientSendsJustBeforeItClosesIsDeliveredWithNoGap() {
        RawClient subscriber = site.start().raw("").send("SUB a 1|");
        subscriber.flush();

        site.raw("").send(publish("a", "last")).close();

        assertThat(subscriber.next()).isEqualTo("MSG a 1 4|last");
        Await.until(() -> assertThat(site.broker.status().clients()).isEqualTo(1));
        assertThat(subscriber.flush()).isEmpty();
    }
}
