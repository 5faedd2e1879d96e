package dev.weft.system;

import static dev.weft.system.lab.Segment.INTERFACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code weft doctor} on a host with real faults, whose fixes are run as they are printed. */
class DoctorTest {
    private static final String[] OPTIONS = {"--interface", INTERFACE, "--insecure", "--silence-limit", "20s"};

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void printedFixesMendAHostBeforeItsBrokerRunsAndBesideIt() throws IOException {
        List.of("mount", "prlimit").forEach(Prerequisites::requireProgram);
        Segment segment = lab.segment();
        Host far = segment.host("far");
        Host plain = segment.host("near");
        Child farBroker = far.broker(OPTIONS);
        Host near = withMountsOfItsOwn(plain);
        String directory = Files.createDirectory(near.directory()).toString();
        near.run("mount", "-t", "tmpfs", "-o", "size=20m,mode=777", "tmpfs", directory);
        near.run("ip", "link", "set", INTERFACE, "down", "mtu", "500");

        String sick = doctor(near.through("setpriv", "--bounding-set", "-net_raw"), 1, "--interface", "lo,weft9");
        assertThat(sick)
                .containsPattern("failure +shared-memory +.* has 20 MiB free")
                .containsPattern("failure +permissions +Every user can write")
                .containsPattern("failure +cap-net-raw")
                .containsPattern("failure +interface +weft0 is down")
                .containsPattern("failure +mtu +weft0 has an MTU of 500")
                .containsPattern("failure +interface +lo is not Ethernet")
                .containsPattern("no interface 'weft9'.*\n.*one of these: .*weft0");
        applyFixes(near, sick, "mount", "chmod", "ip");

        Child broker = near.broker(OPTIONS).awaitLog("ready");
        farBroker.awaitLog("ready");
        broker.awaitLog("far");
        near.run("prlimit", "--pid", Long.toString(broker.pid()), "--nofile=500:");
        String mended = doctor(near, 0);
        assertThat(mended)
                .containsPattern("ok +shared-memory")
                .containsPattern("ok +permissions")
                .containsPattern("ok +cap-net-raw +The broker \\(pid " + broker.pid())
                .containsPattern("ok +interface")
                .containsPattern("ok +segment +.*'far'")
                .containsPattern("(ok|warning) +sending +.*AF_XDP")
                .containsPattern("ok +broker +'near'")
                .containsPattern("ok +peers +.*'far' by omx")
                .containsPattern("warning +mtu")
                .containsPattern("warning +open-files");
        applyFixes(near, mended, "prlimit", "ip");

        segment.cable(plain).cut(Cable.Fault.NO_CARRIER);
        assertThat(doctor(near, 1, "--peer", "tcp://127.0.0.1:7400"))
                .containsPattern("ok +open-files")
                .containsPattern("ok +mtu")
                .containsPattern("failure +interface +weft0 has no carrier")
                .containsPattern("failure +peers +tcp://127.0.0.1:7400: No broker is listening");
    }

    private static Host withMountsOfItsOwn(Host host) {
        Child holder = host.through("unshare", "--mount")
                .start("mounts", List.of("sh", "-c", "echo holding >&2; exec cat"))
                .awaitLog("holding");
        return host.through("nsenter", "--mount", "--target", Long.toString(holder.pid()));
    }

    private static String doctor(Host host, int status, String... more) {
        String[] options = Stream.of(
                        OPTIONS, new String[] {"--dir", host.directory().toString()}, more)
                .flatMap(Stream::of)
                .toArray(String[]::new);
        Child doctor = host.weft("doctor", options);
        assertThat(doctor.awaitExit()).as(doctor.output()).isEqualTo(status);
        return doctor.output();
    }

    /** Runs the commands of these programs alone, since another may be about the whole machine. */
    private static void applyFixes(Host host, String findings, String... programs) {
        findings.lines()
                .map(String::strip)
                .filter(line -> Stream.of(programs).anyMatch(program -> line.startsWith(program + " ")))
                .forEach(command -> host.run("sh", "-c", command));
    }
}
