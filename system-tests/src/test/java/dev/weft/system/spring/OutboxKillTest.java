package dev.weft.system.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Project;
import dev.weft.system.lab.SpringBoot;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Two instances of a service commit and roll back through JPA on PostgreSQL, while they, the broker and the database are killed and stopped. The
 * stream knows an id for only 100 ms, so every outage is longer than that.
 */
@Order(1)
@Extended
class OutboxKillTest {
    private static final int ROUNDS = Integer.getInteger("rounds", 1);

    @RegisterExtension
    final Lab lab = new Lab();

    private Path jar;
    private Host host;
    private Postgres database;
    private Child broker;

    @ParameterizedTest
    @EnumSource
    void theStreamHasWhatWasCommittedOnceAndEachKeyInOrder(SpringBoot boot, @TempDir Path directory)
            throws IOException {
        jar = new Project(lab, directory, boot)
                .copy("system-tests/services/ledger")
                .build()
                .file("target/ledger-1.0.jar");
        host = lab.segment().host("a");
        database = new Postgres(host, lab.file("postgres"));
        database.sql("create table account as select id, 0 as count from generate_series(0, 7) id");
        startBroker();
        host.weft("stream", "add", "ledger", "--subjects", "ledger.>", "--id-window", "100ms")
                .awaitSuccess();
        // Together, so that both create the tables.
        var services = new ArrayList<>(List.of(service(), service()));
        services.forEach(service -> service.awaitOutput("Started Ledger"));

        for (int round = 0; round < ROUNDS; round++) {
            awaitProgress();
            services.removeFirst().kill();
            awaitProgress();
            services.add(service().awaitOutput("Started Ledger"));
            broker.kill();
            startBroker();
            awaitProgress();
            database.crash();
            awaitProgress();
            for (int pause = 0; pause < 6; pause++) {
                Child stopped = services.get(pause % 2).signal("STOP");
                awaitProgress();
                stopped.signal("CONT");
                awaitProgress();
            }
        }
        killAllBetweenStoringAndDeleting(services);

        // The next instance meets a broker with no streams, before the one that has the answer is back.
        Child empty = host.broker().awaitLog("ready");
        service("idle").awaitOutput("The outbox cannot send");
        empty.signal("TERM").awaitExit();
        startBroker();
        Wait.patiently("an empty outbox").until(() -> number("select count(*) from weft_outbox") == 0);

        List<String> stored = host.weft("stream", "read", "ledger")
                .awaitSuccess()
                .output()
                .lines()
                .toList();
        assertThat(stored).hasSize((int) number("select sum(count) from account"));
        for (int account = 0; account < 8; account++) {
            String prefix = account + " ";
            assertThat(stored.stream().filter(line -> line.startsWith(prefix)).toList())
                    .isEqualTo(LongStream.rangeClosed(1, number("select count from account where id = " + account))
                            .mapToObj(count -> prefix + count)
                            .toList());
        }
    }

    private void killAllBetweenStoringAndDeleting(List<Child> services) {
        database.sql("""
                create function refuse() returns trigger language plpgsql as $$ begin raise 'no deletion'; end $$;
                create trigger refuse before delete on weft_outbox execute function refuse()""");
        services.forEach(service -> service.awaitOutput("no deletion"));
        services.forEach(Child::kill);
        broker.kill();
        database.sql("drop trigger refuse on weft_outbox");
    }

    /** Until messages that are committed from now on have left the outbox. */
    private void awaitProgress() {
        String sent = "select (select sum(count) from account) - (select count(*) from weft_outbox)";
        long goal = number("select sum(count) from account") + 50;
        Wait.patiently(goal + " messages to be sent").until(() -> number(sent) >= goal);
    }

    private long number(String query) {
        return Long.parseLong(database.sql(query));
    }

    private void startBroker() {
        broker = host.broker("--data", lab.file("data").toString()).awaitLog("ready");
    }

    private Child service(String... arguments) throws IOException {
        return host.java(
                Jdk17.require(),
                "ledger",
                Stream.concat(Stream.of(Host.ADD_OPENS, "-jar", jar.toString()), Stream.of(arguments))
                        .toArray(String[]::new));
    }
}
