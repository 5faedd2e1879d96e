package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Which mapper writes and reads the JSON of messages. */
class JsonTest extends WithBroker {
    record Parcel(int unitCount, Instant sentAt) {}

    @EnableAutoConfiguration
    static class Post {
        @WeftListener(value = "parcel", group = "g")
        Parcel parcel(Parcel parcel) {
            return new Parcel(parcel.unitCount + 1, parcel.sentAt.plusSeconds(1));
        }

        @WeftListener(value = "order", group = "g")
        Order order() {
            return new Order("tea", 2);
        }
    }

    @Test
    void theMapperThatSpringBootConfiguresIsUsed() {
        post().run(context -> assertThat(ask("parcel", "{\"unit_count\":2,\"sent_at\":\"2030-01-01T00:00:00Z\"}"))
                .contains("\"unit_count\":3", "\"sent_at\":\"2030-01-01T00:00:01Z\""));
    }

    @Test
    void anApplicationThatHasOnlyAMapperOfJackson2GetsThat() {
        withJackson2(post())
                .withPropertyValues(
                        "spring.autoconfigure.exclude=org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration")
                .run(context -> assertThat(ask("order", "")).contains("unit-count"));
    }

    @Test
    @Tag(SPRING_BOOT_4)
    void ofBothVersionsThePreferredOneIsUsed() {
        withJackson2(post()).run(context -> assertThat(ask("order", "")).contains("unit_count"));
        withJackson2(post())
                .withPropertyValues("weft.preferred-json-mapper=jackson2")
                .run(context -> assertThat(ask("order", "")).contains("unit-count"));
    }

    @Test
    void preferringJackson2WithoutItsMapperStopsTheStart() {
        plainApplication()
                .withPropertyValues("weft.preferred-json-mapper=jackson2")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("weft.preferred-json-mapper", "spring-boot-jackson2"));
    }

    private ApplicationContextRunner post() {
        return application(Post.class).withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE");
    }

    private static ApplicationContextRunner withJackson2(ApplicationContextRunner application) {
        return application.withBean(
                ObjectMapper.class,
                () -> new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE));
    }
}
