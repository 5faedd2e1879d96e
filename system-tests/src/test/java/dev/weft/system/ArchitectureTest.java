package dev.weft.system;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.weft.system.lab.Lab;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each part may use. So the broker core and the SDK name no adapter, and only the server knows Spring. */
class ArchitectureTest {
    private static final List<String> USED_BY_ALL = List.of("java..", "jdk.net", "org.jspecify..");
    private static final String JSON = "com.grack.nanojson";
    private static final int CLASS_VERSION_OF_JAVA_0 = 44;

    enum Part {
        SPI("fabric-adapters/spi", 17, "dev.weft.fabric", List.of(), "org.agrona.."),
        AERON("fabric-adapters/aeron", 17, "dev.weft.fabric.aeron..", List.of(SPI), "org.agrona..", "io.aeron.."),
        OPENMX("fabric-adapters/openmx", 25, "dev.weft.fabric.openmx..", List.of(SPI), "org.agrona..", "jdk.nio"),
        TCP("fabric-adapters/tcp", 17, "dev.weft.fabric.tcp..", List.of(SPI), "org.agrona.."),
        LIBFABRIC("fabric-adapters/libfabric", 25, "dev.weft.fabric.libfabric..", List.of(SPI, TCP), "org.agrona.."),
        PROTOCOL(
                "protocol",
                17,
                "dev.weft.protocol..",
                List.of(SPI),
                "org.agrona..",
                "javax.net.ssl",
                "javax.naming..",
                "javax.security.auth.x500"),
        BROKER("broker/core", 17, "dev.weft.broker..", List.of(SPI, PROTOCOL), "org.agrona..", JSON),
        SDK(
                "client-sdk/core",
                17,
                "dev.weft.client..",
                List.of(SPI, PROTOCOL),
                "org.agrona..",
                "reactor..",
                "org.reactivestreams..",
                "io.micrometer..",
                "tools.jackson..",
                "com.fasterxml.jackson..",
                "com.google.protobuf"),
        STREAMS(
                "broker/streams",
                17,
                "dev.weft.streams..",
                List.of(SPI, PROTOCOL, BROKER),
                "org.agrona..",
                "io.aeron..",
                "org.roaringbitmap..",
                "com.grack.nanojson.."),
        NATS(
                "broker/nats",
                17,
                "dev.weft.nats..",
                List.of(SPI, TCP, PROTOCOL),
                "org.agrona..",
                "io.netty..",
                "javax.net.ssl",
                "org.bouncycastle..",
                JSON),
        HEALTH("client-sdk/spring-boot-health", 17, "dev.weft.health", List.of(), "org.springframework.."),
        STARTER(
                "client-sdk/spring-boot-starter",
                17,
                "dev.weft.spring..",
                List.of(SPI, PROTOCOL, SDK, HEALTH),
                "reactor..",
                "org.reactivestreams..",
                "org.springframework..",
                "org.apache.commons.logging",
                "tools.jackson.databind.json",
                "com.fasterxml.jackson.databind",
                "javax.sql",
                "jakarta.persistence",
                "io.micrometer.."),
        BINDER(
                "client-sdk/spring-cloud-stream-binder",
                17,
                "dev.weft.binder..",
                List.of(SPI, PROTOCOL, SDK, HEALTH, STARTER),
                "reactor..",
                "org.reactivestreams..",
                "org.springframework..",
                "org.apache.commons.logging"),
        TEST_KIT(
                "client-sdk/test",
                17,
                "dev.weft.test..",
                List.of(SPI, BROKER, SDK, STREAMS),
                "org.agrona",
                "org.junit.jupiter.api.extension",
                "org.springframework.."),
        SERVER(
                "broker/server",
                25,
                "dev.weft.server..",
                List.of(SPI, PROTOCOL, BROKER, SDK, STREAMS, NATS),
                "org.agrona..",
                "org.springframework..",
                "reactor.core..",
                "org.yaml.snakeyaml..",
                "org.slf4j",
                "io.netty..",
                "reactor.netty..",
                "javax.net.ssl",
                "ch.qos.logback..",
                "io.prometheus.metrics.model..",
                "io.micrometer..",
                "org.bouncycastle..",
                "javax.security.auth.x500",
                JSON),
        PROCESS_HARNESS("harness/process", 17, "dev.weft.harness.process", List.of()),
        BENCH_HARNESS(
                "harness/bench",
                25,
                "dev.weft.harness.bench",
                List.of(SPI, SDK, SERVER, PROCESS_HARNESS),
                "org.agrona..",
                "reactor..",
                "org.reactivestreams..",
                "picocli..",
                "com.sun.management",
                "org.HdrHistogram..",
                JSON),
        BENCHMARKS(
                "benchmarks",
                25,
                "dev.weft.benchmarks..",
                List.of(SPI, SDK, STARTER, PROCESS_HARNESS, BENCH_HARNESS),
                "dev.weft.fabric.openmx.api",
                "dev.weft.fabric.libfabric",
                "org.agrona..",
                "reactor..",
                "org.reactivestreams..",
                "picocli..",
                "com.sun.management",
                "org.HdrHistogram..",
                "org.springframework..",
                "io.aeron..",
                "io.nats..",
                "org.apache.kafka..",
                "io.lettuce..",
                "io.rsocket..",
                "io.netty..",
                "net.openhft.."),
        CLI(
                "cli",
                25,
                "dev.weft.cli..",
                List.of(SPI, PROTOCOL, SDK, SERVER, PROCESS_HARNESS, BENCH_HARNESS),
                "dev.weft.fabric.openmx.api",
                "dev.weft.fabric.libfabric",
                "org.agrona..",
                "reactor..",
                "org.reactivestreams..",
                "picocli..",
                "dev.weft.broker",
                "dev.weft.broker.report",
                "dev.weft.streams",
                "dev.weft.nats.auth",
                "tools.jackson..",
                "org.jline..",
                "org.yaml.snakeyaml..",
                "javax.security.auth.x500",
                "com.sun.management",
                "org.HdrHistogram..",
                JSON);

        private final Path output;
        private final int java;
        private final String packages;
        private final List<String> mayUse = new ArrayList<>(USED_BY_ALL);
        private JavaClasses loaded;

        Part(String module, int java, String packages, List<Part> parts, String... libraries) {
            this.output = Lab.ROOT.resolve(module).resolve("target/classes");
            this.java = java;
            this.packages = packages;
            mayUse.add(packages);
            parts.forEach(part -> mayUse.add(part.packages));
            mayUse.addAll(List.of(libraries));
        }

        JavaClasses load() {
            if (loaded == null) {
                loaded = new ClassFileImporter().importPath(output);
            }
            return loaded;
        }
    }

    @ParameterizedTest
    @EnumSource
    void usesOnlyWhatLiesBelowItAndNoInternalsOfOthers(Part part) {
        var own = resideInAnyPackage(part.packages);
        JavaClasses loaded = part.load();

        classes().should().resideInAPackage(part.packages).check(loaded);
        classes()
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(part.mayUse.toArray(String[]::new))
                        .or(describe(
                                "are primitive",
                                (JavaClass type) -> type.getBaseComponentType().isPrimitive())))
                .check(loaded);
        noClasses()
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("dev.weft..internal..").and(describe("are foreign", own.negate())))
                .check(loaded);
    }

    @ParameterizedTest
    @EnumSource(names = {"STREAMS", "NATS"})
    void packagesHaveNoCycles(Part part) {
        SlicesRuleDefinition.slices()
                .matching("dev.weft.*.(*)..")
                .should()
                .beFreeOfCycles()
                .check(part.load());
    }

    @ParameterizedTest
    @EnumSource(names = {"BROKER", "SDK"})
    void internalPackagesHaveNoCycles(Part part) {
        SlicesRuleDefinition.slices()
                .matching("dev.weft.*.internal.(*)..")
                .should()
                .beFreeOfCycles()
                .check(part.load());
        // The package at the top builds the others.
        noClasses()
                .that()
                .resideInAPackage("dev.weft.*.internal.*")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.weft.*.internal")
                .check(part.load());
    }

    @Test
    void theRouterKnowsNoSessionAndNoKindOfEndpoint() {
        classes()
                .that()
                .resideInAPackage("dev.weft.broker.internal.routing")
                .should()
                .onlyDependOnClassesThat(not(resideInAnyPackage("dev.weft.broker.internal.."))
                        .or(resideInAnyPackage("..routing", "..flow", "..publisher", "..stats")))
                .check(Part.BROKER.load());
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SERVER", "PROCESS_HARNESS", "BENCH_HARNESS", "BENCHMARKS", "CLI"})
    void libraryNeitherPrintsNorEndsTheJvm(Part part) {
        JavaClasses loaded = part.load().that(not(name("dev.weft.test.BrokerMain")));
        GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS.check(
                loaded.that(not(name("dev.weft.client.internal.ExitNotice"))));
        noClasses()
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(loaded);
    }

    @ParameterizedTest
    @EnumSource(names = {"BENCH_HARNESS", "BENCHMARKS", "CLI"})
    void startsProcessesThroughTheHarness(Part part) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ProcessBuilder.class)
                .check(part.load());
    }

    @Test
    void systemTestsStartProcessesThroughTheHarness() {
        noClasses()
                .that(not(name(ArchitectureTest.class.getName())))
                .should()
                .dependOnClassesThat()
                .areAssignableTo(ProcessBuilder.class)
                .check(new ClassFileImporter().importPath(Lab.ROOT.resolve("system-tests/target/test-classes")));
    }

    /** Jackson takes half a second to load, so the command has it only to read a broker's report. */
    @Test
    void commandWritesNoJsonWithJackson() {
        noClasses()
                .that(not(name("dev.weft.cli.inspect.Reports")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("tools.jackson..")
                .check(Part.CLI.load());
    }

    /** A logger of the host's may block, and these run on a broker's thread. */
    @ParameterizedTest
    @EnumSource(names = {"SPI", "AERON", "OPENMX", "TCP", "LIBFABRIC", "PROTOCOL", "BROKER", "NATS"})
    void logsThroughTheQueue(Part part) {
        noClasses()
                .that(not(name("dev.weft.fabric.Loggers")))
                .should()
                .callMethod(System.class, "getLogger", String.class)
                .check(part.load());
    }

    @ParameterizedTest
    @EnumSource
    void isCompiledForItsJava(Part part) throws IOException {
        try (Stream<Path> files = Files.walk(part.output)) {
            assertThat(files.filter(file -> file.toString().endsWith(".class")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(javaOf(file)).isEqualTo(part.java));
        }
    }

    private static int javaOf(Path classFile) throws IOException {
        try (var in = new DataInputStream(Files.newInputStream(classFile))) {
            in.skipNBytes(Integer.BYTES + Short.BYTES); // The magic number and the minor version.
            return in.readUnsignedShort() - CLASS_VERSION_OF_JAVA_0;
        }
    }
}
