package dev.weft.system;

import static dev.weft.system.Typist.fail;
import static dev.weft.system.Typist.succeed;
import static dev.weft.system.Typist.type;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.stream.Consume;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The commands that change streams, messages and consumers while they are in use. */
@Extended
class DayTwoCommandsTest {
    @RegisterExtension
    final Lab lab = new Lab();

    private Host host;

    @BeforeEach
    void startBroker() {
        host = lab.localHost();
        host.broker("--data", "data").awaitLog("ready");
    }

    @Test
    void settingsOutlastAnEditAndARestoreAndNothingIsDroppedUnasked() {
        succeed(
                host,
                "stream add orders --subjects orders.> --max-messages 4 --max-per-subject 3 --when-full refuse --retention work-queue --id-window 1h");
        publish("orders.eu", "a", "b", "c");
        publish("orders.us", "d");
        assertThat(type(host, "pub orders.us e --durable").awaitExit()).isOne();

        assertThat(fail(host, "stream edit orders --max-per-subject 2", 1)).contains("--allow-drop");
        assertThat(fail(host, "stream edit orders --replicas 3", 1))
                .contains("no storage brokers")
                .doesNotContainIgnoringCase("copy");
        assertThat(succeed(host, "stream edit orders --subjects orders.>,refunds.> --max-age 14d")
                        .errors())
                .contains("Messages: 4");
        assertThat(succeed(host, "stream edit orders --max-per-subject 2 --allow-drop")
                        .errors())
                .contains("Messages: 3");
        succeed(host, "stream backup orders copy");
        succeed(host, "stream restore copy --as old --subjects old.>");
        assertThat(succeed(host, "stream info old --json").output())
                .contains(
                        "\"maxAgeMs\":1209600000",
                        "\"maxMessages\":4",
                        "\"maxPerSubject\":2",
                        "\"refusesWhenFull\":true",
                        "\"retention\":\"work-queue\"",
                        "\"idWindowMs\":3600000");

        publish("refunds.eu", "f");
        assertThat(succeed(host, "stream purge orders --filter orders.eu").errors())
                .contains("dropped: 2");
        succeed(host, "stream delete orders 4");
        assertThat(fail(host, "stream delete orders 4", 1)).contains("no message 4");
        assertThat(succeed(host, "stream read orders").output()).isEqualTo("f\n");
    }

    @Test
    void aPublishMayWaitExpireOrHaveACondition() {
        succeed(host, "stream add orders --subjects orders.>");
        assertThat(succeed(host, "pub orders.eu first --durable --if-last-sequence 0")
                        .output())
                .isEqualTo("1\n");
        Child stale = type(host, "pub orders.eu stale --durable --if-last-of-subject 0");
        assertThat(stale.awaitExit()).isOne();
        assertThat(stale.errors()).endsWith("acknowledged 0\n");
        assertThat(fail(host, "pub orders.eu x --delay 1s", 2)).contains("Add --durable");

        succeed(host, "pub orders.eu never --durable --delay 1d");
        succeed(host, "pub orders.eu brief --durable --ttl 1s");
        type(host, "pub orders.eu --durable --lines --delay 1s")
                .tell("x")
                .tell("y")
                .endInput()
                .awaitSuccess();
        Wait.patiently("the delay and the time to live")
                .until(() -> succeed(host, "stream read orders").output().equals("first\nx\ny\n"));
        assertThat(succeed(host, "stream info orders").output()).containsPattern("Delayed +1\n");
    }

    @Test
    void aConsumerIsPausedResetAndGivenItsDeadLettersAgain() {
        succeed(host, "stream add orders --subjects orders.>");
        succeed(host, "stream add dead --subjects dead.>");
        publish("orders.eu", "a", "b");
        try (Weft weft = Weft.connect(WeftOptions.defaults().withUrls(host.url()))) {
            weft.streams()
                    .consume("orders", Consume.named("billing").deadLetter("dead.billing", 1))
                    .take(2)
                    .concatMap(each -> each.stored().sequence() == 1
                            ? each.retry(new IllegalStateException("no card"))
                            : each.ack())
                    .blockLast(Wait.PATIENCE);
        }
        assertThat(succeed(host, "stream dead-letters dead").output())
                .containsPattern("orders +billing +1 +orders.eu +1 +.*no card");

        succeed(host, "stream pause orders billing");
        assertThat(succeed(host, "stream redrive orders billing dead").errors()).contains("billing: 1.");
        Child member = type(host, "stream consume orders billing --by-key --count 2");
        Wait.patiently("the member")
                .untilAsserted(() -> assertThat(
                                succeed(host, "stream consumers orders").output())
                        .containsPattern("billing .* 1 +by key +paused"));
        assertThat(member.output()).isEmpty();
        succeed(host, "stream resume orders billing");
        member.awaitOutput("a\n");
        succeed(host, "stream reset orders billing --to 2");

        assertThat(member.awaitSuccess().output()).isEqualTo("a\nb\n");
        assertThat(succeed(host, "stream dead-letters dead").output()).hasLineCount(1);
        assertThat(fail(host, "stream pause orders biling", 1)).contains("no consumer 'biling'");
    }

    @Test
    void aBackupPassesOverDamageAndFails() throws IOException {
        Host other = host.twin("damaged");
        Path data = lab.file("damaged-data");
        Child broker = other.broker("--data", data.toString()).awaitLog("ready");
        succeed(other, "stream add orders --subjects orders.>");
        for (String body : List.of("first", "spoilt", "last")) {
            succeed(other, "pub orders.eu " + body + " --durable");
        }
        broker.signal("TERM").awaitExit();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.writeString(file, Files.readString(file, ISO_8859_1).replace("spoilt", "spoiLt"), ISO_8859_1);
            }
        }
        other.broker("--data", data.toString()).awaitLog("ready");

        Child backup = type(other, "stream backup orders " + lab.file("copy"));
        assertThat(backup.awaitExit()).isOne();
        assertThat(backup.errors()).contains("Passing over damage", "backup: 2", "can be restored");
        succeed(host, "stream restore " + lab.file("copy"));
        Child read = type(host, "stream read orders");
        read.awaitExit();
        assertThat(read.output()).isEqualTo("first\nlast\n");
    }

    private void publish(String subject, String... bodies) {
        Child publisher = type(host, "pub " + subject + " --durable --lines");
        Stream.of(bodies).forEach(publisher::tell);
        publisher.endInput().awaitSuccess();
    }
}
