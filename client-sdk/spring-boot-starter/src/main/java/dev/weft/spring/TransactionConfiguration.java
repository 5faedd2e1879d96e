package dev.weft.spring;

import dev.weft.client.Weft;
import dev.weft.client.WeftOptions;
import dev.weft.client.proxy.Publication;
import dev.weft.spring.internal.WeftLifecycle;
import dev.weft.spring.internal.WeftProperties;
import dev.weft.spring.internal.transaction.Backlog;
import dev.weft.spring.internal.transaction.Outbox;
import dev.weft.spring.internal.transaction.OutboxRelay;
import dev.weft.spring.internal.transaction.OutboxTable;
import dev.weft.spring.internal.transaction.TransactionRouter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.ClassUtils;

/** Makes declarative clients publish when their transaction commits, and through the outbox if there is one. */
@Configuration(proxyBeanMethods = false)
final class TransactionConfiguration {
    @Bean
    Publication.Router weftRouter(WeftProperties properties, WeftOptions options, ObjectProvider<Outbox> outboxes) {
        Outbox outbox = outboxes.getIfAvailable();
        if (outbox == null && properties.outbox().enabled()) {
            throw withoutOutbox("The outbox needs spring-jdbc, and with AOT this property at build time too.");
        }
        return ClassUtils.isPresent(
                        "org.springframework.transaction.TransactionManager",
                        getClass().getClassLoader())
                ? new TransactionRouter(outbox, options.memoryBudgetBytes())
                : Publication::send;
    }

    private static RuntimeException withoutOutbox(String why) {
        return new InvalidConfigurationPropertyValueException("weft.outbox.enabled", true, why);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(JdbcTemplate.class)
    @ConditionalOnBooleanProperty("weft.outbox.enabled")
    static class WithOutbox {
        @Bean
        @DependsOnDatabaseInitialization
        OutboxTable weftOutboxTable(WeftProperties properties, ObjectProvider<DataSource> sources) {
            DataSource source = sources.getIfUnique();
            if (source == null) {
                throw withoutOutbox("The outbox needs a DataSource bean. Add one, or mark one of several as @Primary.");
            }
            var table = new OutboxTable(source, properties.outbox().table());
            table.require(properties.outbox().createTables());
            return table;
        }

        @Bean
        OutboxRelay weftOutboxRelay(Weft weft, OutboxTable table) {
            return new OutboxRelay(weft, table, WeftLifecycle.PHASE);
        }

        @Bean
        Outbox weftOutbox(Weft weft, OutboxTable table, OutboxRelay relay) {
            return new Outbox(weft, table, relay);
        }

        /** It asks for the table only when it is read, since a DataSource may itself need the registry. */
        @Bean
        MeterBinder weftOutboxMeters(ObjectProvider<OutboxTable> table) {
            return registry -> Gauge.builder(
                            "weft.outbox.messages",
                            new Backlog(() -> table.getObject().count()))
                    .description("Messages that are committed and not yet in their stream")
                    .register(registry);
        }
    }
}
