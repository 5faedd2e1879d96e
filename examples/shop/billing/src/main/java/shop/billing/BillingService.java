package shop.billing;

import dev.weft.client.codec.Codec;
import dev.weft.client.codec.Codecs;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.KeyValue;
import dev.weft.client.stream.KeyValueEntry;
import dev.weft.spring.WeftListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import shop.common.Receipt;

/** Adds each order to its customer's account. However many run, a customer's orders are billed one at a time, in order. */
@SpringBootApplication
public class BillingService {
    private static final Logger LOG = LoggerFactory.getLogger(BillingService.class);

    private final KeyValue accounts;
    private final Codec<Account> json;

    record Account(String lastOrder, long cents) {}

    BillingService(KeyValue accounts, Codecs codecs) {
        this.accounts = accounts;
        json = codecs.forType(Account.class);
    }

    public static void main(String[] arguments) {
        SpringApplication.run(BillingService.class, arguments);
    }

    /** An account's history is its statement. */
    @Bean
    static BucketSpec accounts() {
        return BucketSpec.of("accounts").withHistory(1000);
    }

    /** After a crash an order may come again, but never after a later one. So the last order's id is enough to tell a repeat. */
    @WeftListener(value = "bills.due", stream = "bills", consumer = "billing", byKey = true, ackWait = "3s")
    void bill(Receipt receipt) throws InterruptedException {
        String customer = receipt.order().customer();
        KeyValueEntry entry = accounts.get(customer).block();
        Account before = entry == null ? new Account("", 0) : json.decode(entry.value());
        if (before.lastOrder().equals(receipt.id())) {
            return;
        }
        Thread.sleep(200); // as if it asked a bank
        var after = new Account(receipt.id(), before.cents() + receipt.cents());
        byte[] value = json.encode(after);
        // An instance that was cut off for longer than the ack wait must not overwrite what another has billed since.
        (entry == null ? accounts.create(customer, value) : accounts.compareAndSet(customer, entry.revision(), value))
                .block();
        LOG.info("Billed order {} to {}, who owes {} cents", receipt.id(), customer, after.cents());
    }
}
