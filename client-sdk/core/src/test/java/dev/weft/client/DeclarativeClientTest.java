package dev.weft.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.client.WeftException.Reason;
import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.SubjectTemplate;
import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftClients;
import dev.weft.client.proxy.WeftPublish;
import dev.weft.client.proxy.WeftRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DeclarativeClientTest {
    private final LocalBroker local = new LocalBroker();
    private final Weft weft = local.connect();
    private final Shop shop = WeftClients.of(weft).create(Shop.class);

    record Order(String item, int count) {}

    enum Region {
        EU;

        @Override
        public String toString() {
            return "Europe";
        }
    }

    interface Shop {
        @WeftRequest("echo.{region}")
        Mono<List<Order>> typed(@Token Region region, List<Order> orders);

        @WeftRequest("echo.{region}.{id}")
        Message raw(
                @Token("id") long number,
                @Token String region,
                @Header("tenant") String who,
                @Header(required = false) Integer rank);

        @WeftRequest("count")
        Flux<Integer> count();

        @WeftRequest("nothing")
        Optional<Order> find();

        @WeftRequest("nothing")
        int size();

        @WeftRequest("nothing")
        void poke();

        @WeftRequest(value = "never", timeoutMillis = 50)
        String slow();

        @WeftPublish("orders.{region}")
        void place(@Token String region, Order order);

        @WeftPublish("orders.{region}")
        Mono<Void> forward(@Token String region, Payload payload);

        default List<Order> inEurope(Order... orders) {
            return typed(Region.EU, List.of(orders)).block();
        }
    }

    @BeforeAll
    void serve() {
        Flux.just(
                        weft.serve(
                                "echo.>",
                                request ->
                                        Mono.just(Payload.of(request.payload()).withHeaders(request.headers()))),
                        weft.serve("count", request -> Flux.range(1, 3).map(n -> Payload.of(n.toString()))),
                        weft.serve("nothing", request -> Mono.empty()),
                        weft.serve("never", request -> Mono.never()))
                .flatMap(Responder::active)
                .blockLast();
    }

    @AfterAll
    void stop() {
        weft.close();
        local.close();
    }

    @Test
    void repliesAreDecodedToTheDeclaredType() {
        assertThat(shop.inEurope(new Order("tea", 2))).containsExactly(new Order("tea", 2));
        assertThat(shop.count().collectList().block()).containsExactly(1, 2, 3);
        assertThat(shop.find()).isEmpty();
        shop.poke();
        assertThatThrownBy(shop::size).hasMessageContaining("without a reply");
        assertThatThrownBy(shop::slow)
                .hasFieldOrPropertyWithValue("reason", Reason.TIMEOUT)
                .hasMessageContaining("50");
    }

    @Test
    void tokensAndHeadersComeFromTheParameters() {
        Message reply = shop.raw(7, "eu", "acme", null);

        assertThat(reply.subject()).isEqualTo("echo.eu.7");
        assertThat(reply.headers()).isEqualTo(Map.of("tenant", "acme"));
        assertThat(shop.raw(7, "eu", "acme", 3).headers()).containsEntry("rank", "3");
        assertThatThrownBy(() -> shop.raw(7, "eu", null, 3)).hasMessageContaining("tenant");
    }

    @Test
    void publishesAtOnceOrWhenSubscribedTo() {
        Messages orders = weft.subscribe("orders.*", Subscribe.defaults().limit(2));
        orders.active().block();

        Mono<Void> later = shop.forward("us", Payload.of("as it is"));
        shop.place("eu", new Order("tea", 2));
        later.block();

        assertThat(orders.map(order -> order.subject() + " " + order.text()).toIterable())
                .containsExactly("orders.eu {\"item\":\"tea\",\"count\":2}", "orders.us as it is");
    }

    @Test
    void blockingCallThatFailsOnAnEventLoopHasSentNothing() {
        Messages orders = weft.subscribe("orders.loop", Subscribe.defaults().limit(1));
        orders.active().block();

        Mono<?> onLoop =
                Mono.fromRunnable(() -> shop.place("loop", new Order("tea", 1))).subscribeOn(Schedulers.parallel());
        Throwable refusal = catchThrowable(onLoop::block);
        shop.place("loop", new Order("tea", 2));

        assertThat(orders.blockLast().text()).contains("2");
        assertThat(refusal).hasMessageContainingAll("Shop.place", "Return a Mono");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "eu.admin", "*", ">", "a*", "a b", "a\nb", "."})
    void tokenCannotChangeTheShapeOfTheSubject(String region) {
        Mono<Void> publication = shop.forward(region, Payload.of(""));

        assertThatThrownBy(publication::block).hasFieldOrPropertyWithValue("reason", Reason.BAD_SUBJECT);
    }

    @Test
    void clientIsAnOrdinaryObject() {
        assertThat(shop).isEqualTo(shop).isNotEqualTo(WeftClients.of(weft).create(Shop.class));
        assertThat(shop.hashCode()).isEqualTo(System.identityHashCode(shop));
        assertThat(shop.toString()).contains("Shop");
    }

    @Test
    void templateGivesItsPatternAndTokens() {
        var template = SubjectTemplate.of("orders.{region}.*.{id}.>");

        assertThat(template.pattern()).isEqualTo("orders.*.*.*.>");
        assertThat(template.variables()).containsExactly("region", "id");
        assertThat(template.extract("id", "orders.eu.new.7.a.b")).isEqualTo("7");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.x{b}", "a.{}", "{a}.{a}", "a..{b}", "a.>.{b}", ""})
    void badTemplateIsRefused(String text) {
        assertThatThrownBy(() -> SubjectTemplate.of(text)).hasFieldOrPropertyWithValue("reason", Reason.BAD_SUBJECT);
    }

    interface Plain {
        void call();
    }

    interface Unfilled {
        @WeftRequest("a.{b}")
        void call();
    }

    interface Stray {
        @WeftRequest("a")
        void call(@Token String b);
    }

    interface Wild {
        @WeftRequest("a.*")
        void call();
    }

    interface TwoPayloads {
        @WeftRequest("a")
        void call(String one, String two);
    }

    interface Streaming {
        @WeftPublish("a")
        void call(Flux<String> all);
    }

    interface Answered {
        @WeftPublish("a")
        String call();
    }

    interface Later {
        @WeftRequest("a")
        CompletableFuture<String> call();
    }

    interface Generic<T> {
        @WeftRequest("a")
        Mono<T> call();
    }

    @Test
    void mistakeIsRefusedAtOnceWithTheMethodAndTheRemedy() {
        Map.of(
                        Plain.class, "either @WeftRequest or @WeftPublish",
                        Unfilled.class, "@Token(\"b\")",
                        Stray.class, "has no {b}",
                        Wild.class, "has a wildcard",
                        TwoPayloads.class, "Mark all but one",
                        Streaming.class, "Take one value",
                        Answered.class, "Return void or Mono<Void>",
                        Later.class, "in a Mono, Flux or Optional",
                        Generic.class, "Return a concrete type")
                .forEach((type, remedy) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> WeftClients.of(weft).create(type))
                        .withMessageContainingAll(type.getName() + ".call", remedy));
    }
}
