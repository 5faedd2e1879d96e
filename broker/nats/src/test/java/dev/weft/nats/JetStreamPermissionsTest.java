package dev.weft.nats;

import static dev.weft.nats.RawClient.publish;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.nats.ApiClient.Pulled;
import dev.weft.nats.auth.Login;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reader may read the stream {@code open}, and knows the names in the stream {@code secret}. */
class JetStreamPermissionsTest {
    private static Site site;

    private final ApiClient admin = connect("admin");
    private final ApiClient reader = connect("reader");

    @BeforeAll
    static void start(@TempDir Path data) {
        String hash = Login.hash("password");
        site = new Site();
        site.logins = Stream.of("admin", "reader")
                .map(name -> new Login(name, Login.Kind.PASSWORD, hash))
                .toList();
        site.change = settings -> settings.withPermissions(List.of(
                new Permission(
                        List.of("nats:admin"),
                        new Patterns(List.of(">"), List.of("$JS.API.STREAM.DELETE.*")),
                        Patterns.ALL,
                        true,
                        true,
                        Permission.Streams.ALL),
                new Permission(
                        List.of("nats:reader"),
                        new Patterns(List.of("open.>"), List.of()),
                        new Patterns(List.of("_INBOX.>", "pushed.>"), List.of()),
                        true,
                        false,
                        new Permission.Streams(List.of("open"), List.of()))));
        site.start().startStore(data);
        ApiClient admin = connect("admin");
        for (String name : List.of("open", "secret")) {
            admin.api(
                    "STREAM.CREATE." + name, "{'name':'%s','subjects':['%1$s.>'],'allow_direct':true}".formatted(name));
            admin.store(name + ".a", "", name);
            admin.addConsumer(name, "c", "");
        }
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            value = {
                "STREAM.INFO.secret; ``",
                "STREAM.MSG.GET.secret; {'seq':1}",
                "DIRECT.GET.secret; {'seq':1}",
                "DIRECT.GET.secret.secret.a; ``",
                "CONSUMER.MSG.NEXT.secret.c; 1",
                "CONSUMER.INFO.secret.c; ``",
                "CONSUMER.LIST.secret; ``",
                "CONSUMER.CREATE.secret; {'stream_name':'secret','config':{'deliver_subject':'_INBOX.mine'}}",
                "STREAM.CREATE.mine; {'name':'mine','subjects':['others.>']}",
                "STREAM.UPDATE.open; {'name':'open','subjects':['open.>','others.>']}",
                "STREAM.PURGE.open; ``",
                "STREAM.MSG.DELETE.open; {'seq':1}",
                "STREAM.DELETE.open; ``"
            })
    void theApiIsNoWayRoundTheRightsToStreams(String path, String json) {
        reader.raw.send(publish("$JS.API." + path + " " + reader.newInbox(), json.replace('\'', '"')));

        assertThat(reader.raw.next()).startsWith("-ERR 'Permissions Violation for Publish to");
        assertThat(reader.raw.next()).contains("\"code\":403", "may not");
    }

    @Test
    void aDenialOfAnApiSubjectIsNotGotRoundByALongerOne() {
        assertThat(admin.raw
                        .send(publish("$JS.API.STREAM.DELETE.open " + admin.newInbox(), ""))
                        .flush())
                .singleElement()
                .asString()
                .startsWith("-ERR 'Permissions Violation");
        assertThat(admin.api("STREAM.DELETE.open.more", "")).containsKey("error");

        assertThat(admin.api("STREAM.INFO.open", "")).containsKey("state");
    }

    @Test
    void listsShowOnlyWhatTheClientMayRead() {
        assertThat(reader.api("STREAM.NAMES", "").getArray("streams")).containsExactly("open");
        assertThat(reader.api("STREAM.LIST", "").getArray("streams")).hasSize(1);
        assertThat(reader.api("STREAM.NAMES", "{'subject':'secret.a'}").getInt("total"))
                .isZero();
        assertThat(admin.api("STREAM.NAMES", "").getArray("streams")).containsExactly("open", "secret");
    }

    @Test
    void aReaderCannotAcknowledgeOrPublishInAnotherStream() {
        Pulled message = admin.pull("secret.c", 1, "").get(0);

        assertThat(reader.raw
                        .send(publish(message.ackSubject(), "+TERM") + publish("secret.a", "forged"))
                        .flush())
                .hasSize(2)
                .allMatch(answer -> answer.startsWith("-ERR 'Permissions Violation for Publish to"));
        assertThat(admin.api("CONSUMER.INFO.secret.c", "")).containsEntry("num_ack_pending", 1);
        assertThat(admin.api("STREAM.INFO.secret", "").getObject("state")).containsEntry("messages", 1);
    }

    @Test
    void aReaderCannotRemoveADurableConsumerOrHaveMessagesPushedWhereItMayNotPublish() {
        assertThat(reader.tryAddConsumer("open", "mine", "'deliver_subject':'payments.make'")
                        .getObject("error"))
                .containsEntry("code", 403);

        reader.raw.send(publish("$JS.API.CONSUMER.DELETE.open.c " + reader.newInbox(), ""));
        assertThat(Stream.generate(reader.raw::next)
                        .filter(answer -> answer.startsWith("MSG"))
                        .findFirst())
                .hasValueSatisfying(answer -> assertThat(answer).contains("needs 'manage-streams'"));
        assertThat(admin.api("CONSUMER.INFO.open.c", "")).containsEntry("name", "c");
    }

    @Test
    void aSubscriberOfADeliverSubjectGetsNothingOfAStreamThatItMayNotRead() {
        reader.raw.send("SUB pushed.secret 2|").flush();
        admin.addConsumer("secret", "pushes", "'deliver_subject':'pushed.secret'");

        assertThat(admin.raw.send("SUB pushed.secret 2|").next()).endsWith("|secret");
        assertThat(reader.raw.flush()).isEmpty();
    }

    @Test
    void anAnswerIsNotPublishedToAReplySubjectThatTheClientMayNotPublishTo() {
        admin.raw.send("SUB payments.make 2|").flush();

        reader.raw.send(publish("$JS.API.DIRECT.GET.open.open.a payments.make", ""));
        reader.raw.send(publish("$JS.API.STREAM.INFO.open payments.make", ""));
        reader.raw.send(publish("$JS.API.STREAM.INFO.open " + reader.newInbox(), ""));
        assertThat(Stream.generate(reader.raw::next)
                        .filter(answer -> answer.startsWith("MSG"))
                        .findFirst())
                .isPresent();
        reader.raw.flush();

        assertThat(admin.raw.flush()).isEmpty();
    }

    private static ApiClient connect(String name) {
        return new ApiClient(site.raw("'user':'" + name + "','pass':'password'"), name + System.nanoTime());
    }
}
