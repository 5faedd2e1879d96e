package ledger;

import dev.weft.client.proxy.Header;
import dev.weft.client.proxy.Token;
import dev.weft.client.proxy.WeftPublish;
import dev.weft.spring.ImportWeftClients;
import jakarta.persistence.EntityManager;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.annotation.Transactional;

/** Counts up accounts and publishes each count, for as long as it runs. With the argument {@code idle} it only empties the outbox. */
@SpringBootApplication
@ImportWeftClients(Ledger.Entries.class)
public class Ledger {
    private final EntityManager database;
    private final Entries entries;

    interface Entries {
        @WeftPublish(value = "ledger.{kind}", durable = true)
        void add(@Token int kind, @Header("key") int account, String entry);
    }

    Ledger(EntityManager database, Entries entries) {
        this.database = database;
        this.entries = entries;
    }

    public static void main(String[] arguments) throws InterruptedException {
        ConfigurableApplicationContext context = SpringApplication.run(Ledger.class, arguments);
        if (arguments.length > 0) {
            Thread.currentThread().join();
        }
        Ledger ledger = context.getBean(Ledger.class);
        while (true) {
            try {
                ledger.count(ThreadLocalRandom.current().nextInt(8));
            } catch (RuntimeException rolledBackOrInDoubt) {
                Thread.sleep(5);
            }
        }
    }

    /** Passes over an account that a stopped instance has locked. */
    @Transactional
    public void count(int account) {
        int count = (Integer) database.createNativeQuery("update account set count = count + 1"
                        + " where id = (select id from account where id = ? for update skip locked) returning count")
                .setParameter(1, account)
                .getSingleResult();
        boolean fails = ThreadLocalRandom.current().nextInt(5) == 0;
        entries.add(count % 3, account, account + " " + (fails ? "undone" : count));
        if (fails) {
            throw new IllegalStateException("rolls back");
        }
    }
}
