package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Jdk17;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Project;
import dev.weft.system.lab.Segment;
import dev.weft.system.lab.SpringBoot;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The packaged examples: the shop on two hosts and by its script, and the plain one. */
@Order(1)
@Extended
class ExamplesTest {
    private static final Path SHOP = Lab.ROOT.resolve("examples/shop");

    @RegisterExtension
    final Lab lab = new Lab();

    @ParameterizedTest
    @EnumSource
    void theShopWorksAcrossTwoHostsInOneTrace(SpringBoot boot, @TempDir Path data, @TempDir Path copy)
            throws IOException {
        Path shop = boot == SpringBoot.V4
                ? SHOP
                : new Project(lab, copy, boot).copy("examples/shop").build().directory();
        Segment segment = lab.segment();
        Host a = segment.host("a");
        Host b = segment.host("b");
        a.broker("--interface", Segment.INTERFACE, "--insecure").awaitLog("ready");
        b.broker("--interface", Segment.INTERFACE, "--insecure", "--data", data.toString())
                .awaitLog("ready");
        a.awaitPeers(List.of(b));
        b.awaitPeers(List.of(a));
        // Both requests of an order cross the wire. A group prefers the publisher's host, so the warehouses share one.
        Child gateway = service(shop, a, "gateway");
        Child orders = service(shop, b, "orders");
        Child pricing = service(shop, a, "pricing");
        Child north = service(shop, a, "shipping", "--shop.warehouse=north");
        Child south = service(shop, a, "shipping", "--shop.warehouse=south");
        Child billing = service(shop, b, "billing");
        List<Child> services = List.of(billing, gateway, orders, pricing, north, south);
        services.forEach(service -> service.awaitOutput("Started ").awaitOutput("(v" + boot.version + ")"));
        Child visitor = a.start("visitor", Host.curl("/events", "-N")).awaitOutput(":listening");

        List<JsonNode> receipts = IntStream.rangeClosed(1, 8)
                .mapToObj(count ->
                        JsonMapper.shared().readTree(order(a, "wool", count).body()))
                .toList();

        assertThat(receipts.get(2).get("cents").asLong()).isEqualTo(3 * 450);
        List<String> ids = receipts.stream().map(r -> r.get("id").asString()).toList();
        String field = boot == SpringBoot.V3 ? "data:" : "data: "; // as its WebFlux writes it
        for (String id : ids) {
            orders.awaitOutput("Order " + id + " has left");
            billing.awaitOutput("Billed order " + id);
            visitor.awaitOutput("event:events.placed\n" + field + "{\"id\":\"" + id);
            visitor.awaitOutput("event:events.shipped\n" + field + "{\"orderId\":\"" + id);
        }
        assertThat(a.http("/catalog").body().lines())
                .containsExactly(
                        "{\"item\":\"wool\",\"cents\":450}",
                        "{\"item\":\"linen\",\"cents\":700}",
                        "{\"item\":\"silk\",\"cents\":1900}");
        assertThat(matches("Order (\\S+) has left", orders.output())).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(matches("left warehouse (\\w+)", orders.output())).contains("north", "south");

        Wait.patiently("a whole trace for each order")
                .untilAsserted(() -> assertThat(Span.ancestries(services, "pricing: process pricing.quote"))
                        .hasSameSizeAs(ids)
                        .containsOnly(List.of(
                                "gateway: http post /orders",
                                "gateway: request orders.place",
                                "orders: process orders.place",
                                "orders: request pricing.quote",
                                "pricing: process pricing.quote")));
        Wait.patiently("the same traces to go on through the events")
                .untilAsserted(() -> assertThat(Span.ancestries(services, "orders: process events.shipped"))
                        .hasSameSizeAs(ids)
                        .containsOnly(List.of(
                                "gateway: http post /orders",
                                "gateway: request orders.place",
                                "orders: process orders.place",
                                "orders: publish events.placed",
                                "shipping: process events.placed",
                                "shipping: publish events.shipped",
                                "orders: process events.shipped")));

        assertThat(order(a, "gold", 1).status()).isEqualTo(404);
        assertThat(order(a, "wool", 0).status()).isEqualTo(400);
        pricing.signal("TERM").awaitExit();
        assertThat(order(a, "wool", 1)).satisfies(answer -> {
            assertThat(answer.status()).isEqualTo(503);
            assertThat(answer.body()).doesNotContain("pricing.quote");
            orders.awaitOutput(matches("error id (\\w+)", answer.body()).getFirst());
            assertThat(orders.output()).contains("NO_RESPONDERS");
        });
    }

    @Test
    void theScriptOpensTheShopOnLoopbackAndLeavesNothingAndThePlainExampleRuns() throws IOException {
        Host host = lab.segment().host("a");
        Child script = host.start("run", List.of(SHOP + "/run")).awaitOutput("Ctrl-C stops it");
        String url = matches("--url (\\S+)", script.output()).getFirst();
        List<ProcessHandle> started = script.descendants();
        try {
            String printed = matches("(curl .*/orders .*)", script.output()).getFirst();
            assertThat(host.with("no_proxy", "*")
                            .start("curl", List.of("sh", "-c", printed))
                            .awaitSuccess()
                            .output())
                    .contains("\"cents\":900");
            script.awaitOutput("has left warehouse").awaitOutput("to ann, who owes 900 cents");
            assertThat(host.run("ss", "-Hltn").lines())
                    .singleElement()
                    .asString()
                    .contains("127.0.0.1");

            Child tour = host.with("WEFT_URL", url)
                    .java(Jdk17.require(), "tour", "-jar", Lab.ROOT + "/examples/plain/target/plain.jar");
            assertThat(tour.awaitSuccess()
                            .output()
                            .replaceAll(" by (Ann|Bob)", "")
                            .lines())
                    .containsExactlyInAnyOrder(
                            "event: tour.news.weather is sunny",
                            "reply: HELLO",
                            "stream: [1, 2, 3]",
                            "job: wash",
                            "job: dry",
                            "job: fold");
        } finally {
            script.signal("TERM").awaitSuccess();
        }

        assertThat(started).hasSizeGreaterThan(6).noneMatch(ProcessHandle::isAlive);
        assertThat(Path.of(url.substring("ipc://".length())).getParent()).doesNotExist();
    }

    static Child service(Host host, String module, String... more) throws IOException {
        return service(SHOP, host, module, more);
    }

    private static Child service(Path shop, Host host, String module, String... more) throws IOException {
        var arguments = new ArrayList<>(List.of("-jar", shop + "/" + module + "/target/" + module + ".jar"));
        arguments.addAll(List.of(
                "--shop.spans=true",
                "--management.opentelemetry.tracing.export.schedule-delay=100ms",
                "--management.tracing.opentelemetry.export.schedule-delay=100ms"));
        arguments.addAll(List.of(more));
        return host.java(Jdk17.require(), module, arguments.toArray(String[]::new));
    }

    private static Host.Answer order(Host host, String item, int count) {
        String json = "{\"customer\":\"ann\",\"item\":\"%s\",\"count\":%d}".formatted(item, count);
        return host.http("/orders", "-H", "content-type: application/json", "-d", json);
    }

    private static List<String> matches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
