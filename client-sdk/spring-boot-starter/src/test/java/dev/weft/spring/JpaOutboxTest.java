package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PostPersist;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The outbox with Hibernate, and a pool of one connection. */
@Tag("extended")
class JpaOutboxTest extends WithDatabase {
    private EntityManagerFactory factory;

    @Entity(name = "Loan")
    static class Loan {
        @Id
        long id = 1;

        transient Runnable onSaved;

        @PostPersist
        void saved() {
            onSaved.run();
        }
    }

    @AfterEach
    void closeFactory() {
        factory.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itTakesNoSecondConnection(boolean autoCommit) {
        useJpa(autoCommit);
        EntityManager shared = SharedEntityManagerCreator.createSharedEntityManager(factory);
        library("weft.outbox.enabled=true").run(context -> {
            Books books = context.getBean(Books.class);
            commit(PROPAGATION_SUPPORTS, () -> {
                shared.createNativeQuery("select 1").getSingleResult();
                books.write("a", "supported");
            });
            // As Spring Boot has it by default for a web request.
            try (EntityManager inView = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(inView));
                commit(() -> {
                    books.write("a", "inside");
                    afterCompletion(() -> books.write("a", "at the end"));
                });
                books.write("a", "in the view");
                rollBack(PROPAGATION_REQUIRED, () -> books.write("a", "undone"));
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }

            assertStored(true, "supported", "inside", "at the end", "in the view");
        });
    }

    @Test
    void aMethodThatJoinsAnEndedTransactionIsRefusedSinceItsEntitiesWouldNotBeSaved() {
        useJpa(false);
        library("weft.outbox.enabled=true").run(context -> {
            manager = new JpaTransactionManager(factory); // which the application's context does not know
            var refusal = new AtomicReference<Throwable>();
            commit(() -> afterCompletion(() -> refusal.set(catchThrowable(
                    () -> commit(() -> context.getBean(Books.class).write("a", "joined"))))));

            assertThat(refusal.get()).hasMessageContainingAll("Books.write", "already ended", "REQUIRES_NEW");
            assertStored(true);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAnEntityPublishesAsItIsFlushedBelongsToTheTransaction(boolean outbox) {
        useJpa(true);
        library("weft.outbox.enabled=" + outbox).run(context -> {
            Books books = context.getBean(Books.class);
            var loan = new Loan();
            loan.onSaved = () -> books.write("a", "flushed");
            commit(() -> {
                afterCommit(() -> rollBack(PROPAGATION_REQUIRED, () -> {}));
                books.write("a", "inside");
                SharedEntityManagerCreator.createSharedEntityManager(factory).persist(loan);
            });

            assertStored(outbox, "inside", "flushed");
        });
    }

    private void useJpa(boolean autoCommit) {
        pool.setAutoCommit(autoCommit);
        pool.setMaximumPoolSize(1);
        var made = new LocalContainerEntityManagerFactoryBean();
        made.setDataSource(pool);
        made.setManagedTypes(PersistenceManagedTypes.of(Loan.class.getName()));
        var hibernate = new HibernateJpaVendorAdapter();
        hibernate.setGenerateDdl(true);
        made.setJpaVendorAdapter(hibernate);
        made.afterPropertiesSet();
        factory = made.getObject();
        manager = new JpaTransactionManager(factory);
    }
}
