package dev.weft.cli.doctor;

import static dev.weft.cli.doctor.Finding.Status.FAILURE;
import static dev.weft.cli.doctor.Finding.Status.NOT_CHECKED;
import static dev.weft.cli.doctor.Finding.Status.OK;
import static dev.weft.cli.doctor.Finding.Status.WARNING;
import static dev.weft.cli.doctor.Found.ANN;
import static dev.weft.cli.doctor.Found.assertFound;
import static dev.weft.cli.doctor.Words.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostChecksTest {
    private static final Path SHM = Path.of("/dev/shm");

    @Test
    void heapMustHoldTheBudget() {
        var jvm = new Jvm("25.0.1", "/jdk", 400 * MIB, true);
        assertFound(JvmCheck.judge(jvm, 300 * MIB), OK, "25.0.1", "");
        Finding small = JvmCheck.judge(jvm, 512 * MIB);
        assertFound(small, FAILURE, "400 MiB", "export WEFT_JAVA_OPTS=\"${WEFT_JAVA_OPTS:-} -Xmx1024m\"");
        assertThat(small.fix()).contains("memory-budget to 300 MiB");
        assertThat(JvmCheck.judge(new Jvm("25", "/jdk", 400 * MIB, false), 0).command())
                .contains("--add-opens");
    }

    @Test
    void dockersDefaultVolumeHoldsFewClientsUntilItIsEnlargedAsPrinted() {
        var tenant = new Tenant(256, false, 0);
        assertFound(space(64, 64, tenant), WARNING, "39 of 256", "sudo mount -o remount,size=426m /dev/shm");
        assertFound(space(426, 426, tenant), OK, "enough for 256 clients", "");
        assertFound(space(64, 64, new Tenant(39, false, 0)), OK, "enough for 39", "");
    }

    @Test
    void onlyABrokerThatIsYetToStartNeedsRoomForThatAndItTakesBackAKilledOnes() {
        assertFound(
                space(64, 40, new Tenant(4, false, 0)),
                FAILURE,
                "48 MiB to start",
                "sudo mount -o remount,size=104m /dev/shm");
        assertFound(space(64, 40, new Tenant(4, true, 0)), OK, "enough for 4", "");
        assertFound(space(64, 40, new Tenant(4, false, 20 * MIB)), OK, "enough for 4", "");
    }

    @Test
    void fullVolumeFailsAndPartitionsShareOne() {
        assertThat(space(64, 1, new Tenant(256, true, 60 * MIB)))
                .singleElement()
                .satisfies(full -> {
                    assertThat(full.status()).isEqualTo(FAILURE);
                    assertThat(full.detail()).contains("new clients are refused");
                });
        var tenant = new Tenant(32, false, 0);
        assertFound(space(64, 64, tenant, tenant), WARNING, "37 of 64", "sudo mount -o remount,size=137m /dev/shm");
    }

    @Test
    void diskIsNoSharedMemory() {
        var disk = new Volume(Path.of("/"), "ext4", 9000 * MIB, 9000 * MIB);
        assertFound(
                SharedMemoryCheck.judge(Path.of("/var/weft"), disk, List.of(new Tenant(1, false, 0)), ANN),
                WARNING,
                "/var/weft is on ext4",
                "");
    }

    @Test
    void openFilesAreRaisedForTheBrokerIfOneRunsAndElseForTheShell() {
        assertFound(PrivilegesCheck.openFiles(new Privileges(0, 1024, false, false), 256, ANN), OK, "1024", "");
        assertFound(
                PrivilegesCheck.openFiles(new Privileges(0, 1024, false, false), 300, ANN),
                WARNING,
                "This process",
                "sudo prlimit --pid $$ --nofile=1156");
        assertFound(
                PrivilegesCheck.openFiles(new Privileges(77, 1024, false, false), 300, ANN),
                WARNING,
                "pid 77",
                "sudo prlimit --pid 77 --nofile=1156");
    }

    @Test
    void capabilityIsGrantedFromInsideOnlyIfTheBoundingSetHasIt() {
        assertFound(PrivilegesCheck.netRaw(new Privileges(0, 1, true, true), ANN), OK, "has CAP_NET_RAW", "");
        assertFound(
                PrivilegesCheck.netRaw(new Privileges(0, 1, false, true), ANN),
                FAILURE,
                "lacks CAP_NET_RAW",
                "sudo setpriv --reuid=1000 --regid=100 --init-groups --inh-caps=+net_raw --ambient-caps=+net_raw bash");
        Finding contained = PrivilegesCheck.netRaw(new Privileges(0, 1, false, false), ANN);
        assertFound(contained, FAILURE, "lacks CAP_NET_RAW", "");
        assertThat(contained.fix()).contains("--cap-add NET_RAW");
    }

    @Test
    void interfaceMustBeEthernetWithACarrierAndNoPortOfABridge() {
        assertFound(InterfaceCheck.judge(link(true, true, true, null), ANN), OK, "has a carrier", "");
        assertFound(InterfaceCheck.judge(link(false, true, true, null), ANN), FAILURE, "not Ethernet", "");
        assertFound(
                InterfaceCheck.judge(link(true, false, false, null), ANN),
                FAILURE,
                "down",
                "sudo ip link set dev eth1 up");
        assertFound(InterfaceCheck.judge(link(true, true, false, null), ANN), FAILURE, "no carrier", "");
        assertThat(InterfaceCheck.judge(link(true, true, true, "br0"), ANN).fix())
                .endsWith("--interface br0");
    }

    @Test
    void sysfsOfAnotherNamespaceIsNotBelieved(@TempDir Path sysfs) throws IOException {
        Files.writeString(sysfs.resolve("address"), "02:00:00:00:00:0a\n");
        Files.createDirectory(sysfs.resolve("brport"));
        Files.createSymbolicLink(sysfs.resolve("master"), Path.of("../br0"));

        assertThat(Nic.master(sysfs, "02:00:00:00:00:0a")).isEqualTo("br0");
        assertThat(Nic.master(sysfs, "02:00:00:00:00:0b")).isNull();
    }

    @Test
    void mtuIsNeededFrom576AndBestAt9000() {
        assertFound(TuningCheck.mtu(tuned(575, null, null), ANN), FAILURE, "576", "sudo ip link set dev eth1 mtu 1500");
        assertFound(
                TuningCheck.mtu(tuned(576, null, null), ANN), WARNING, "9000", "sudo ip link set dev eth1 mtu 9000");
        assertFound(TuningCheck.mtu(tuned(9000, null, null), ANN), OK, "9000", "");
    }

    @Test
    void coalescingIsTurnedOffByTheSettingsThatAreOn() {
        assertFound(coalescing(null), NOT_CHECKED, "no such setting", "");
        assertFound(coalescing(new Nic.Coalescing(false, 0, 1)), OK, "at once", "");
        assertFound(
                coalescing(new Nic.Coalescing(false, 3, 0)), WARNING, "rx-usecs 3", "sudo ethtool -C eth1 rx-usecs 0");
        assertFound(
                coalescing(new Nic.Coalescing(true, 8, 128)),
                WARNING,
                "adaptive-rx on",
                "sudo ethtool -C eth1 adaptive-rx off rx-usecs 0 rx-frames 1");
    }

    @Test
    void queuesAreEnlargedAsFarAsTheyGo() {
        assertFound(
                TuningCheck.ring(tuned(1500, null, new Nic.Ring(256, 1024)), ANN),
                WARNING,
                "256",
                "sudo ethtool -G eth1 rx 1024");
        assertFound(TuningCheck.ring(tuned(1500, null, new Nic.Ring(4096, 8192)), ANN), OK, "4096", "");
        assertFound(
                TuningCheck.sendBuffer(Optional.of(212_992L), ANN),
                WARNING,
                "212992",
                "sudo sysctl -w net.core.wmem_max=2097152");
        assertFound(TuningCheck.sendBuffer(Optional.of(2 * MIB), ANN), OK, "2097152", "");
        assertFound(TuningCheck.sendBuffer(Optional.empty(), ANN), NOT_CHECKED, "on the host", "");
    }

    private static List<Finding> space(long totalMib, long freeMib, Tenant... tenants) {
        var volume = new Volume(SHM, "tmpfs", totalMib * MIB, freeMib * MIB);
        return SharedMemoryCheck.judge(SHM.resolve("weft"), volume, List.of(tenants), ANN);
    }

    private static Nic link(boolean ethernet, boolean up, boolean carrier, String master) {
        return new Nic("eth1", ethernet, up, carrier, 1500, master, null, null);
    }

    private static Nic tuned(int mtu, Nic.Coalescing coalescing, Nic.Ring ring) {
        return new Nic("eth1", true, true, true, mtu, null, coalescing, ring);
    }

    private static Finding coalescing(Nic.Coalescing settings) {
        return TuningCheck.coalescing(tuned(1500, settings, null), ANN);
    }
}
