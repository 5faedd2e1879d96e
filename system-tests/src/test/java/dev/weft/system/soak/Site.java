package dev.weft.system.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import java.util.List;

/** One host with its broker and its service, through all their restarts. One thread at a time may use it. */
final class Site {
    /** Heaps are touched at the start and never grow, so the rest of a process's private memory is native. */
    static final int HEAP_MIB = 128;

    private static final String HEAP = "-Xms%1$dm -Xmx%1$dm -Xmn24m -XX:+AlwaysPreTouch".formatted(HEAP_MIB);

    final Host host;
    final List<Cable> cables;
    private final List<String> options;
    private final List<String> connections;
    private final List<String> roles;
    private final Watch watch;
    private Child broker;
    private Cast service;
    private int services;

    /** In the commands, {@code NAME} stands for the service's name, like {@code b3} for the third on b. */
    Site(Host host, List<Cable> cables, List<String> options, List<String> commands, Watch watch) {
        this.host = host;
        this.cables = cables;
        this.options = options;
        this.watch = watch;
        connections = commands.subList(0, 2);
        roles = commands.subList(2, commands.size());
    }

    Child broker() {
        return broker;
    }

    Cast service() {
        return service;
    }

    void startBroker() {
        watch.tell("started " + this);
        broker = watch.follow(host.with("WEFT_JAVA_OPTS", HEAP).broker(options.toArray(String[]::new)), host.name());
    }

    /** It connects and surveys, and plays no other role yet. */
    void startService() {
        services++;
        service = new Cast(host.with("_JAVA_OPTIONS", HEAP));
        watch.follow(service.process(), host.name());
        play(connections);
    }

    void startRoles() {
        play(roles);
    }

    void killBroker() {
        watch.tell("killed " + this);
        watch.excuse(broker).kill();
    }

    void stopBroker() {
        watch.tell("stopped " + this);
        watch.excuse(broker).signal("TERM").awaitSuccess();
    }

    void killService() {
        watch.excuse(service.process()).kill();
        watch.tell("lost " + serviceName());
        watch.tell("gone " + serviceName());
    }

    /** A drain fails if any break in the service's life may have lost its messages. */
    void drainService() {
        Child process = watch.excuse(service.process()).cue();
        if (process.awaitExit() != 0) {
            assertThat(process.errors().lines().filter(line -> !line.startsWith("@")))
                    .as("what %s wrote when it failed to drain", process)
                    .anyMatch(line -> line.startsWith("DISCONNECTED: "));
            watch.tell("lost " + serviceName());
        }
        watch.tell("gone " + serviceName());
    }

    private String serviceName() {
        return host.name() + services;
    }

    private void play(List<String> commands) {
        service.play(commands.stream()
                .map(command -> command.replace("NAME", serviceName()))
                .toArray(String[]::new));
    }

    @Override
    public String toString() {
        return host.name();
    }
}
