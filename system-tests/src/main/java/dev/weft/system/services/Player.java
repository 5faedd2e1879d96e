package dev.weft.system.services;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Plays any number of roles in one JVM. It takes one command a line from standard input, and counts each under {@code
 * commands} once it is in effect. A role uses the latest connection, and its counts are named after it and its subject,
 * like {@code subscribe:orders}. Rates are a number per second, or {@code max}.
 */
public final class Player {
    private final Service service;
    private final Sources sources;
    private final Requesters requesters;
    private final Jobs jobs;
    private final Books books;
    private final List<Weft> connections = new ArrayList<>();
    private @Nullable Witness witness;

    private Player(Service service) {
        this.service = service;
        sources = new Sources(service);
        requesters = new Requesters(service, sources);
        jobs = new Jobs(service);
        books = new Books(service);
    }

    public static void main(String[] args) {
        Service.run(service -> {
            var player = new Player(service);
            AtomicLong commands = service.count("commands");
            for (String line = service.nextLine(); !line.isEmpty(); line = service.nextLine()) {
                player.obey(line.split(" ", -1));
                commands.incrementAndGet();
            }
            player.drain();
        });
    }

    private void obey(String[] words) {
        switch (words[0]) {
            case "connect" -> connect(words[1], words[2]);
            case "witness" -> {
                witness = new Witness(service, sources, words[1], words[2]);
                connections.add(witness.weft);
            }
            case "stop" -> sources.stop();
            case "settle" -> books.settle();
            default -> play(connections.get(connections.size() - 1), words[0], words[1], words);
        }
    }

    private void play(Weft weft, String role, String subject, String[] words) {
        switch (role) {
            case "publish" -> sources.publish(weft, subject, words[2], Integer.parseInt(words[3]));
            case "stream" -> sources.stream(weft, subject, words[2]);
            case "subscribe" -> new Sequence(service, role, subject).subscribe(weft);
            case "follow" -> new Sequence(service, role, subject).follow(weft);
            case "read" -> new Sequence(service, role, subject).read(weft);
            case "work" -> jobs.work(weft, subject, words[2], Long.parseLong(words[3]));
            case "echo" -> Responders.echo(service, weft, subject);
            case "ignore" -> Responders.ignore(service, weft, subject);
            case "ask" -> requesters.ask(weft, subject, words[2]);
            case "try" -> requesters.keepTrying(weft, subject, words[2]);
            case "open" -> requesters.open(weft, subject, Integer.parseInt(words[2]));
            case "watch" -> PeerWatch.start(service, sources, weft, subject);
            case "store" -> books.store(weft.streams(), subject, words[2], words[3]);
            case "put" -> books.put(weft.streams(), subject, words[2]);
            case "trail" -> books.trail(weft.streams(), subject);
            case "consume" -> books.consume(weft.streams(), subject, words[2]);
            case "audit" -> books.audit(weft.streams(), subject);
            default -> {
                if (witness == null || !witness.play(role, subject, words)) {
                    throw new IllegalArgumentException("There is no role " + role);
                }
            }
        }
    }

    /** Notes each event, like {@code main MOVED b}. */
    private void connect(String name, String urls) {
        Weft weft = Weft.connect(WeftOptions.defaults().withName(name).withUrls(urls));
        weft.events()
                .subscribe(
                        event -> service.note(name + " " + event.type() + " " + event.broker() + " " + event.detail()),
                        service::fail);
        connections.add(weft);
    }

    private void drain() throws IOException {
        sources.stop();
        Flux.fromIterable(connections).flatMap(Weft::drain).blockLast();
        jobs.close();
    }
}
