package dev.weft.system;

import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Brokers that keep streams, each on a host of its own, and a host for clients that reaches them all by TCP. */
final class Storage {
    final List<Site> sites = new ArrayList<>();
    final Host outside;

    /** One of the brokers, through all its restarts. */
    static final class Site {
        final Host host;
        final Path data;
        final Cable cable;
        final String address;
        private final List<String> options = new ArrayList<>();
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
            broker = host.broker(options.toArray(String[]::new));
            return broker;
        }

        Child restart() {
            broker.kill();
            return start();
        }

        String url() {
            return "tcp://" + address + ":7400";
        }

        boolean leads() {
            String log = broker.errors();
            return broker.isAlive() && log.lastIndexOf("now leads") > log.lastIndexOf("no longer leads");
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
        Segment segment = lab.segment();
        for (int i = 1; i <= count; i++) {
            Host host = segment.host("s" + i);
            Path data = lab.file("data" + i);
            Host mounted = diskMebibytes == 0 ? host : host.withDisk(data, diskMebibytes);
            var site = new Site(mounted, data, segment.cable(host), "192.0.2." + i);
            site.cable.address(site.address);
            sites.add(site);
        }
        Host clients = segment.host("clients");
        segment.cable(clients).address("192.0.2.100");
        outside = clients.with("WEFT_URL", urlsFrom(0));
        for (Site site : sites) {
            site.options.addAll(List.of("--data", site.data.toString(), "--insecure", "--listen", site.url()));
            site.options.addAll(List.of(options));
            others(site).forEach(other -> site.options.addAll(List.of("--peer", other.url())));
            if (count > 1) {
                sites.forEach(each -> site.options.addAll(List.of("--replica", each + "=" + each.address + ":7500")));
            }
            site.start();
        }
        sites.forEach(site -> site.broker.awaitLog("ready"));
        stream("add", "orders", "--subjects", "orders.>", "--replicas", "" + count);
    }

    /** Runs {@code weft stream}, which must succeed, and returns its output. */
    String stream(String... arguments) {
        String[] patient = Stream.concat(Stream.of(arguments), Stream.of("--timeout", Wait.PATIENCE.toSeconds() + "s"))
                .toArray(String[]::new);
        return outside.weft("stream", patient).awaitSuccess().output();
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
