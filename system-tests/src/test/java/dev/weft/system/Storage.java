package dev.weft.system;

import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Brokers that keep streams, each on a host of its own, and a host for clients that reaches them all by TCP. */
final class Storage {
    final List<Site> sites = new ArrayList<>();
    final Host outside;

    private final Lab lab;
    private final Segment segment;
    private final String network;
    private final int diskMebibytes;
    private final List<String> commonOptions;

    /** One of the brokers, through all its restarts. */
    static final class Site {
        final Host host;
        final Path data;
        final Cable cable;
        final String address;
        private final List<String> options = new ArrayList<>();
        private List<Site> replicas = List.of();
        private Child broker;

        private Site(Host host, Path data, Cable cable, String address) {
            this.host = host;
            this.data = data;
            this.cable = cable;
            this.address = address;
        }

        Child broker() {
            return broker;
        }

        Child start() {
            Stream<String> listed =
                    replicas.stream().flatMap(each -> Stream.of("--replica", each + "=" + each.at(7500)));
            broker = host.broker(Stream.concat(options.stream(), listed).toArray(String[]::new));
            return broker;
        }

        /** Sets its list of storage brokers, from its next start on. */
        void list(List<Site> storageBrokers) {
            replicas = List.copyOf(storageBrokers);
        }

        /** Ends a {@link Storage#split}. */
        void rejoin() {
            host.run("nft", "delete table ip cut");
        }

        List<String> filesWith(String text) {
            return host.run("sh", "-c", "grep -rlsF \"$0\" \"$1\" || true", text, data.toString())
                    .lines()
                    .toList();
        }

        void takeEveryByte() {
            host.run(
                    "sh",
                    "-c",
                    "! cat /dev/zero > \"$0\"",
                    data.resolve("filler").toString());
        }

        void giveSpaceBack() {
            host.run("rm", data.resolve("filler").toString());
        }

        private String at(int port) {
            return (address.contains(":") ? "[" + address + "]" : address) + ":" + port;
        }

        Child restart() {
            broker.kill();
            return start();
        }

        String url() {
            return "tcp://" + at(7400);
        }

        boolean leads() {
            String log = broker != null && broker.isAlive() ? broker.errors() : "";
            return log.lastIndexOf("now leads") > log.lastIndexOf("no longer leads");
        }

        /** The files that Aeron Archive has recorded to, below this directory of its data. */
        List<String> segments(String directory) {
            return host.run("find", data.resolve(directory).toString(), "-ignore_readdir_race", "-name", "*.rec")
                    .lines()
                    .toList();
        }

        @Override
        public String toString() {
            return host.name();
        }
    }

    /** Starts them, on the machine's disk if the size is zero, and adds the stream {@code orders} with a replica on each. */
    Storage(Lab lab, int count, int diskMebibytes, String... options) {
        this(lab, "192.0.2.", count, diskMebibytes, options);
    }

    /** Likewise, with addresses that begin so. */
    Storage(Lab lab, String network, int count, int diskMebibytes, String... options) {
        this.lab = lab;
        this.network = network;
        this.diskMebibytes = diskMebibytes;
        commonOptions = List.of(options);
        segment = lab.segment();
        IntStream.range(0, count).forEach(_ -> addSite());
        Host clients = segment.host("clients");
        segment.cable(clients).address(network + "100");
        outside = clients.with("WEFT_URL", urlsFrom(0));
        for (Site site : sites) {
            site.list(count > 1 ? sites : List.of());
            site.start();
        }
        sites.forEach(site -> site.broker.awaitLog("ready"));
        stream("add", "orders", "--subjects", "orders.>", "--replicas", "" + count);
    }

    /** One more, which is not started. It is a peer of all others from their next start on. */
    Site addSite() {
        int number = sites.size() + 1;
        Host host = segment.host("s" + number);
        Path data = lab.file("data" + number);
        Host mounted = diskMebibytes == 0 ? host : host.withDisk(data, diskMebibytes);
        var site = new Site(mounted, data, segment.cable(host), network + number);
        site.cable.address(site.address);
        site.options.addAll(List.of("--data", data.toString(), "--insecure", "--listen", site.url()));
        site.options.addAll(commonOptions);
        for (Site other : sites) {
            site.options.addAll(List.of("--peer", other.url()));
            other.options.addAll(List.of("--peer", site.url()));
        }
        sites.add(site);
        return site;
    }

    /** Cuts it off from the other brokers. Its own clients still reach it. */
    void split(Site site) {
        String others = others(site).stream().map(other -> other.address).collect(Collectors.joining(", "));
        site.host.run("nft", """
            add table ip cut
            add chain ip cut in { type filter hook input priority 0; ip saddr { %1$s } drop; }
            add chain ip cut out { type filter hook postrouting priority 0; ip daddr { %1$s } drop; }
            """.formatted(others));
    }

    /** Under load: until it stores messages again, so that the next fault is the only one. */
    void awaitInStep(Site site) {
        String since = "@" + Instant.now().plusSeconds(1).getEpochSecond();
        String streams = site.data.resolve("replicated").toString();
        Wait.patiently(site + " to store messages again")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> !site.host
                        .run("find", streams, "-ignore_readdir_race", "-name", "*.log", "-newermt", since)
                        .isBlank());
    }

    /** Runs {@code weft stream}, which must succeed, and returns its output. */
    String stream(String... arguments) {
        String[] patient = Stream.concat(Stream.of(arguments), Stream.of("--timeout", Wait.PATIENCE.toSeconds() + "s"))
                .toArray(String[]::new);
        return outside.with("WEFT_URL", urlsFrom(0))
                .weft("stream", patient)
                .awaitSuccess()
                .output();
    }

    /** Those of all the brokers, with this one's first. */
    String urlsFrom(int first) {
        return IntStream.range(first, first + sites.size())
                .mapToObj(i -> sites.get(i % sites.size()).url())
                .collect(Collectors.joining(","));
    }

    Site leader() {
        return Wait.patiently("one leader")
                .until(() -> sites.stream().filter(Site::leads).toList(), all -> all.size() == 1)
                .getFirst();
    }

    List<Site> others(Site site) {
        return sites.stream().filter(other -> other != site).toList();
    }
}
