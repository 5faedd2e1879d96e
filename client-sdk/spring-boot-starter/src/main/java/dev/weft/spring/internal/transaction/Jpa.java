package dev.weft.spring.internal.transaction;

import jakarta.persistence.EntityManager;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHandle;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.EntityManagerProxy;
import org.springframework.orm.jpa.JpaDialect;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds JPA among a thread's resources. It needs spring-orm. */
final class Jpa {
    private record Bound(EntityManagerFactoryInfo factory, EntityManager manager) {}

    private Jpa() {}

    static boolean isFactoryOn(DataSource source, Object key) {
        DataSource its = key instanceof EntityManagerFactoryInfo factory ? factory.getDataSource() : null;
        return its != null && source.equals(OutboxConnections.target(its));
    }

    /** Whether the thread has an entity manager that is open with no transaction, as after a commit or for a whole web request. */
    static boolean isIdle(DataSource source) {
        return idle(source).isPresent();
    }

    /** That of such an entity manager, which keeps it until it is closed. */
    static @Nullable ConnectionHandle idleConnection(DataSource source) throws SQLException {
        Bound idle = idle(source).orElse(null);
        JpaDialect dialect = idle == null ? null : idle.factory.getJpaDialect();
        return idle == null || dialect == null ? null : dialect.getJdbcConnection(idle.manager, false);
    }

    /** Spring's proxy denies being in a transaction that it has not joined itself. */
    private static EntityManager target(EntityManager manager) {
        return manager instanceof EntityManagerProxy proxy ? proxy.getTargetEntityManager() : manager;
    }

    private static Optional<Bound> idle(DataSource source) {
        return TransactionSynchronizationManager.getResourceMap().entrySet().stream()
                .filter(each -> isFactoryOn(source, each.getKey()))
                .map(each -> new Bound(
                        (EntityManagerFactoryInfo) each.getKey(),
                        target(((EntityManagerHolder) each.getValue()).getEntityManager())))
                .filter(bound -> !bound.manager.isJoinedToTransaction())
                .findFirst();
    }
}
