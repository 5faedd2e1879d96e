package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.Weft;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.Streams;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The shop bills each order that it has accepted, once and in its customer's order, whichever process is killed. */
@Order(1)
@Extended
class ShopKillTest {
    private static final List<String> CUSTOMERS = List.of("ann", "bob", "cy", "di");

    @RegisterExtension
    final Lab lab = new Lab();

    private final List<JsonNode> accepted = new ArrayList<>();
    private Host host;

    @TempDir
    Path data;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // each wait has a limit
    void noOrderIsLostAndNoCustomersOrderIsBroken() throws IOException {
        host = lab.segment().host("a");
        Map<String, Child> running = new LinkedHashMap<>();
        running.put("broker", start("broker").awaitLog("ready"));
        for (String name : List.of("pricing", "orders", "gateway", "billing 1", "billing 2", "billing 3")) {
            running.put(name, start(name));
        }
        running.values().stream().skip(1).forEach(service -> service.awaitOutput("Started "));
        List<Child> billers = List.of(running.get("billing 1"), running.get("billing 2"), running.get("billing 3"));
        Wait.patiently("all three instances to bill").until(() -> {
            placeRounds(1);
            return billers.stream().allMatch(biller -> biller.output().contains("Billed order"));
        });

        for (String victim : List.of("billing 1", "broker", "orders", "pricing", "gateway")) {
            placeRounds(4); // faster than they are billed
            List<Child> underWay = CUSTOMERS.stream().map(this::order).toList();
            running.get(victim).kill();
            running.put(victim, start(victim));
            underWay.forEach(this::isAccepted);
        }
        placeRounds(2);

        try (Weft weft = Weft.connect(host.url())) {
            Streams streams = weft.streams();
            Wait.patiently("all to be billed")
                    .until(() ->
                            streams.info("bills").block().consumers().getFirst().lag() == 0);
            List<JsonNode> stored = streams.read("bills", Read.fromStart().untilEnd())
                    .map(bill -> JsonMapper.shared().readTree(bill.message().payload()))
                    .collectList()
                    .block();
            for (String customer : CUSTOMERS) {
                List<JsonNode> statement = streams.keyValue("accounts")
                        .history(customer)
                        .map(entry -> JsonMapper.shared().readTree(entry.value()))
                        .collectList()
                        .block();
                // An order whose answer was lost may have been stored too.
                assertThat(statement)
                        .map(line -> line.get("lastOrder").asString())
                        .containsSubsequence(idsOf(customer, accepted))
                        .containsExactlyElementsOf(idsOf(customer, stored));
                assertThat(statement.getLast().get("cents").asLong()).isEqualTo(450L * statement.size());
            }
        }
    }

    private Child start(String name) throws IOException {
        return name.equals("broker")
                ? host.broker("--data", data.toString())
                : ExamplesTest.service(host, name.split(" ")[0]);
    }

    /** Each customer orders until that is accepted. */
    private void placeRounds(int rounds) {
        for (int i = 0; i < rounds; i++) {
            for (String customer : CUSTOMERS) {
                Wait.patiently("an order to be accepted").until(() -> isAccepted(order(customer)));
            }
        }
    }

    private Child order(String customer) {
        String json = "{\"customer\":\"%s\",\"item\":\"wool\",\"count\":1}".formatted(customer);
        return host.start("order", Host.curl("/orders", "--fail", "-H", "content-type: application/json", "-d", json));
    }

    private boolean isAccepted(Child order) {
        return order.awaitExit() == 0 && accepted.add(JsonMapper.shared().readTree(order.output()));
    }

    private static List<String> idsOf(String customer, List<JsonNode> receipts) {
        return receipts.stream()
                .filter(receipt -> receipt.at("/order/customer").asString().equals(customer))
                .map(receipt -> receipt.get("id").asString())
                .toList();
    }
}
