package dev.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.BrokerCounters;
import dev.weft.broker.Denial;
import dev.weft.broker.Permission;
import dev.weft.broker.Permission.Patterns;
import dev.weft.broker.internal.access.Grants;
import dev.weft.client.ConnectionEvent;
import dev.weft.client.Overflow;
import dev.weft.client.Payload;
import dev.weft.client.Sender;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.WeftOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class PermissionTest {
    private static final double FAST = 1e9;
    private static final byte[] BODY = {1};
    private static final WeftOptions ROOMY = WeftOptions.defaults().withMemoryBudget(4L * World.BUDGET);
    private static final Patterns ORDERS = new Patterns(List.of("orders.>"), List.of("orders.secret.*"));
    private static final Permission ADMIN =
            new Permission(List.of("user:boss"), Patterns.ALL, Patterns.ALL, true, true, Permission.Streams.ALL, true);
    private static final List<Permission> PERMISSIONS = List.of(
            ADMIN,
            new Permission(List.of("user:shop", "cert:shop"), ORDERS, ORDERS, true, false),
            new Permission(List.of("cert:*"), Patterns.NONE, Patterns.ALL, false, false));

    private final World world = new World(1);
    private final World.Process boss;
    private final World.Process shop;

    PermissionTest() {
        start("a", PERMISSIONS);
        start("b", PERMISSIONS);
        world.awaitMesh();
        boss = connect("a", "boss");
        shop = connect("a", "shop");
    }

    @AfterEach
    void stop() {
        world.close();
    }

    @Test
    void anIdentityThatNoPermissionNamesIsKeptOut() {
        assertThatThrownBy(() -> connect("a", "stranger"))
                .hasMessageContaining("Permission denied: 'user:stranger' may not connect");
        assertThatThrownBy(() -> world.connect("a", Network.SLOW, ROOMY))
                .hasMessageContaining("'anonymous' may not connect");

        assertThat(counters().denied(Denial.CONNECT)).isEqualTo(2);
    }

    @Test
    void everyWayOfSendingToADeniedSubjectFailsAndDeliversNothing() {
        Reader all = Reader.active(world, boss, ">", FAST);
        Weft weft = shop.weft;

        assertDenied(weft.publish("payroll", BODY), "'payroll'");
        assertDenied(weft.publish("orders.secret.x", BODY), "'orders.secret.x'");
        assertDenied(weft.publish("payroll", new byte[100_000]), "'payroll'");
        assertDenied(weft.publish("payroll", Flux.just(BODY)), "'payroll'");
        assertDenied(weft.request("payroll", BODY), "'payroll'");
        assertDenied(weft.requestStream("payroll", BODY).then(), "'payroll'");
        Sender sender = weft.sender("payroll");
        sender.tryClaim(1);
        sender.commit();
        world.run(Duration.ofMillis(50));
        assertDenied(weft.flush(), "'payroll'");

        Source allowed = new Source(0, shop, "orders.eu", () -> 64).limit(3).publishFlux();
        world.runUntil("the allowed ones arrive", () -> all.received >= 3);
        world.await(weft.flush());
        assertThat(allowed.failure).isNull();
        assertThat(all.received).isEqualTo(3);
        assertThat(counters().denied(Denial.PUBLISH)).isEqualTo(7);
    }

    @Test
    void theVeryFirstMessageOfAClientThatMaySendNothingFails() {
        World.Process viewer = connectByCertificate("viewer");

        assertDenied(viewer.weft.publish("orders.eu", BODY), "'orders.eu'");
        assertThat(viewer.weft.isConnected()).isTrue();
    }

    @Test
    void aPatternMustLieWithinWhatIsAllowed() {
        for (String pattern : List.of(">", "*.eu", "payroll", "orders.secret.*", "orders.secret.x")) {
            assertDenied(shop.weft.subscribe(pattern).then(), "'user:shop' may not subscribe to '" + pattern + "'");
        }

        assertThat(counters().denied(Denial.SUBSCRIBE)).isEqualTo(5);
        assertThat(world.status("a").subscriptions()).isZero();
    }

    @Test
    void aWildcardLeavesOutWhatIsDeniedFromThisHostAnotherAndALane() {
        Reader restricted = Reader.active(world, shop, "orders.>", FAST);
        Reader trusted = Reader.active(world, connect("a", "boss"), "orders.secret.x", FAST);

        new Source(0, boss, "orders.secret.x", () -> 64).publishSteadily(world, 4);
        new Source(1, connect("b", "boss"), "orders.secret.x", () -> 64).publishSteadily(world, 1);
        world.runUntil("a lane is open", () -> counters().lanes() == 1);
        world.run(Duration.ofMillis(500));
        assertThat(restricted.received).isZero();
        assertThat(trusted.received).isGreaterThan(1000);
        assertThat(counters().laneMessages()).isPositive();

        new Source(2, shop, "orders.eu", () -> 64).publishSteadily(world, 4);
        world.runUntil("the allowed route has a lane too", () -> counters().lanes() == 2);
        assertThat(restricted.received).isPositive();
        assertThat(restricted.breaches).isEmpty();
    }

    @Test
    void aGroupOrResponderNeedsItsWholePattern() {
        assertDenied(shop.weft.subscribe("orders.>", Subscribe.group("g")).then(), "may not have all of 'orders.>'");
        assertDenied(shop.weft.serve("orders.*.x", request -> Mono.empty()).active(), "may not have all of");

        world.await(shop.weft
                .serve("orders.price", request -> Mono.just(Payload.of("42")))
                .active());
        assertThat(world.await(boss.weft.request("orders.price", BODY)).text()).isEqualTo("42");
    }

    @Test
    void withoutTheRightToHoldAClientMayOnlyWatch() {
        Weft viewer = connectByCertificate("viewer").weft;

        assertDenied(viewer.subscribe("orders.>").then(), "'cert:viewer' may not hold publishers");
        assertDenied(viewer.subscribe("orders.>", Subscribe.group("g")).then(), "may not hold publishers");
        assertDenied(viewer.serve("orders.>", request -> Mono.empty()).active(), "may not hold publishers");
        var tap = viewer.subscribe("orders.>", Subscribe.defaults().overflow(Overflow.DROP_OLDEST));
        world.await(tap.active());
        world.await(shop.weft.publish("orders.eu", BODY));

        assertThat(world.await(tap.next()).subject()).isEqualTo("orders.eu");
        assertThat(counters().denied(Denial.HOLD)).isEqualTo(3);
    }

    @Test
    void aNamedCertificateHasItsOwnPermissionAndNotThatOfTheRest() {
        Weft remoteShop = connectByCertificate("shop").weft;

        world.await(remoteShop.publish("orders.eu", BODY));
        assertDenied(remoteShop.subscribe(">").then(), "'cert:shop'");
    }

    @Test
    void theReportNeedsItsOwnPermission() {
        assertDenied(shop.weft.report(), "'user:shop' may not inspect");

        assertThat(world.await(boss.weft.report())).contains("\"identity\":\"user:shop\"", "\"denied\":1");
    }

    @Test
    void aClientThatMovesGetsTheRightsOfItsNewBroker() {
        start(
                "c",
                List.of(new Permission(List.of("*"), Patterns.ALL, Patterns.ALL, true, true, Permission.Streams.ALL)));
        world.awaitMesh();
        World.Process roamer = world.roam("c", List.of("a"));
        Reader payroll = Reader.active(world, roamer, "payroll", FAST);
        Reader orders = Reader.active(world, roamer, "orders.eu", FAST);
        world.await(roamer.weft.publish("other", BODY));

        world.network.caller = "shop";
        world.broker("c").stop();
        world.runUntil("the denied subscription ends", () -> payroll.failure != null);

        assertThat(payroll.failure).hasMessageContaining("'cert:shop' may not subscribe to 'payroll'");
        assertDenied(roamer.weft.publish("other", BODY), "'other'");
        new Source(0, boss, "orders.eu", () -> 64).limit(1).publishFlux();
        world.runUntil("the allowed one carries on", () -> orders.received == 1);
    }

    @Test
    void onlyThoseWithThePermissionDisconnectAClientWhichIsToldWhy() {
        String shopId = idOf("a", "user:shop");
        var told = shop.weft
                .events()
                .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                .next()
                .cache();
        told.subscribe();

        assertDenied(shop.weft.disconnect(idOf("a", "user:boss"), ""), "Grant 'disconnect'");
        assertThat(counters().denied(Denial.DISCONNECT)).isOne();
        assertThat(world.await(connect("b", "boss").weft.disconnect(shopId, "")))
                .as("a client of another broker")
                .isFalse();
        assertThat(world.await(boss.weft.disconnect(idOf("a", "user:boss"), "")))
                .as("itself")
                .isFalse();
        assertThatIllegalArgumentException().isThrownBy(() -> boss.weft.disconnect(shopId, "x".repeat(201)));

        assertThat(world.await(boss.weft.disconnect(shopId, "it hangs\n"))).isTrue();
        assertThat(world.await(told).detail())
                .contains("An operator has disconnected this client, as 'user:boss': it hangs")
                .doesNotContain("\n");
    }

    @Test
    void anAnonymousClientDisconnectsNobodyEvenWithoutPermissions() {
        start("c", List.of());
        connect("c", "shop");
        Weft stranger = world.connect("c", Network.SLOW, ROOMY).weft;

        assertDenied(stranger.disconnect(idOf("c", "user:shop"), ""), "'anonymous' may not disconnect");
        assertThat(world.await(connect("c", "boss").weft.disconnect(idOf("c", "user:shop"), "")))
                .isTrue();
    }

    @Test
    void permissionsThatCannotWorkAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Permission(List.of("billing"), ORDERS, ORDERS, true, true))
                .withMessageContaining("'billing' is no identity. Write cert:NAME");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Patterns(List.of("a..b"), List.of()))
                .withMessageContaining("'a..b'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> World.settings("a").withPermissions(List.of(ADMIN, ADMIN)))
                .withMessageContaining("'user:boss' is named twice");
    }

    @Test
    void newPermissionsEndOnlyTheSubscriptionsThatTheyForbidAndFilterTheRest() {
        Reader forbidden = Reader.active(world, shop, "orders.us", FAST);
        Reader narrowed = Reader.active(world, shop, "orders.*", FAST);
        Reader untouched = Reader.active(world, shop, "orders.eu.new", FAST);
        new Source(0, boss, "orders.us", () -> 64).publishSteadily(world, 4);
        new Source(1, connect("b", "boss"), "orders.eu.new", () -> 64).publishSteadily(world, 1);
        world.runUntil("a lane is open", () -> counters().lanes() == 1);

        grantShop(ORDERS, new Patterns(List.of("orders.>"), List.of("orders.us")));
        long narrowedHad = narrowed.received;
        long untouchedHad = untouched.received;
        world.run(Duration.ofSeconds(1));

        assertThat(forbidden.failure).hasMessageContaining("may not subscribe to 'orders.us'");
        assertThat(narrowed.received).isPositive().isEqualTo(narrowedHad);
        assertThat(untouched.received).isGreaterThan(untouchedHad);
        assertThat(List.of(narrowed, untouched))
                .allMatch(reader -> reader.failure == null && reader.breaches.isEmpty());

        grantShop(ORDERS, ORDERS);
        assertThat(narrowed.received).isGreaterThan(narrowedHad);
    }

    @Test
    void newPermissionsChangeWhatAConnectedClientMaySend() {
        Reader own = Reader.active(world, shop, "orders.own", FAST);
        Reader payroll = Reader.active(world, boss, "payroll", FAST);
        world.await(shop.weft.publish("orders.eu", BODY));
        assertDenied(shop.weft.publish("payroll", BODY), "'payroll'");

        grantShop(new Patterns(List.of("payroll"), List.of()), ORDERS);

        assertDenied(shop.weft.publish("orders.eu", BODY), "'orders.eu'");
        new Source(0, shop, "payroll", () -> 64).limit(3).publishFlux();
        world.runUntil("the allowed ones arrive", () -> payroll.received == 3);
        assertThat(own.failure).as("a gap").isNull();
    }

    @Test
    void aPublisherInALaneIsStoppedByNewPermissions() {
        Reader reader = Reader.tolerant(world, boss, "orders.eu");
        new Source(0, shop, "orders.eu", () -> 64).publishSteadily(world, 4);
        world.runUntil("a lane is open", () -> counters().lanes() == 1);

        grantShop(Patterns.NONE, ORDERS);
        long had = reader.received;
        world.run(Duration.ofSeconds(2));

        assertThat(reader.received).isEqualTo(had);
        assertThat(counters().lanes()).isZero();
    }

    @Test
    void anOpenCallEndsWithTheRightToItsSubject() {
        var replies = new AtomicInteger();
        world.await(boss.weft
                .serve("orders.feed", request -> Flux.just(Payload.of("first")).concatWith(Flux.never()))
                .active());
        var call = shop.weft
                .requestStream("orders.feed", BODY)
                .doOnNext(reply -> replies.incrementAndGet())
                .then()
                .toFuture();
        world.runUntil("a reply", () -> replies.get() == 1);

        grantShop(new Patterns(List.of("orders.feed"), List.of()), ORDERS);
        assertThat(call).isNotDone();
        grantShop(new Patterns(List.of("orders.eu"), List.of()), ORDERS);

        assertThat(call).failsWithin(Duration.ZERO).withThrowableThat().withMessageContaining("'orders.feed'");
    }

    @Test
    void aClientThatHasMadeManyCallsIsCutOffOnlyIfItLosesSubjects() {
        for (int i = 0; i < 70; i++) {
            world.await(shop.weft
                    .requestStream("orders." + i, Payload.of(BODY))
                    .then(Mono.just(0))
                    .onErrorReturn(1));
        }
        var events = new AtomicInteger();
        shop.weft
                .events()
                .filter(event -> event.type() == ConnectionEvent.Type.DISCONNECTED)
                .subscribe(event -> events.incrementAndGet());

        grantShop(new Patterns(List.of("orders.>", "news"), List.of()), ORDERS);
        assertThat(events).hasValue(0);

        grantShop(new Patterns(List.of("news"), List.of()), ORDERS);
        assertThat(events).hasValue(1);
    }

    @Test
    void aClientThatNoPermissionNamesAnyMoreIsShutOut() {
        world.broker("a").setPermissions(new Grants(List.of(ADMIN)));
        world.run(Duration.ofSeconds(1));

        assertThat(shop.weft.isConnected()).isFalse();
        assertThat(world.status("a").clients()).isOne();
    }

    private void grantShop(Patterns publish, Patterns subscribe) {
        world.broker("a")
                .setPermissions(new Grants(
                        List.of(ADMIN, new Permission(List.of("user:shop"), publish, subscribe, true, false))));
        world.run(Duration.ofMillis(100));
    }

    private void start(String host, List<Permission> permissions) {
        world.startBroker(
                World.settings(host).withMemoryBudget(8L * World.BUDGET).withPermissions(permissions));
    }

    private World.Process connect(String host, String user) {
        return as(user, () -> world.connect(host, ROOMY));
    }

    private World.Process connectByCertificate(String name) {
        return as(name, () -> world.connect("a", Network.SLOW, ROOMY));
    }

    private World.Process as(String caller, Supplier<World.Process> connecting) {
        world.network.caller = caller;
        try {
            return connecting.get();
        } finally {
            world.network.caller = null;
        }
    }

    private String idOf(String host, String identity) {
        return world.broker(host).report().clients().stream()
                .filter(client -> client.identity().equals(identity))
                .findAny()
                .orElseThrow()
                .id();
    }

    private BrokerCounters counters() {
        return world.broker("a").counters();
    }

    private void assertDenied(Mono<?> attempt, String words) {
        assertThatThrownBy(() -> world.await(attempt))
                .cause()
                .hasMessageStartingWith("Permission denied")
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        WeftException.class, error -> assertThat(error.reason()).isEqualTo(Reason.DENIED));
    }
}
