package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.sbe.Trouble;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The client's subscriptions, and the memory and credit for their messages. Every method needs the client's lock.
 *
 * <p>A subscription starts with little credit, and gets more when it takes all of that within a tick. So the slow ones,
 * which keep their whole credit's worth waiting, keep little.
 */
final class Inbox {
    private static final int FIRST_CREDIT = 32 * 1024;
    private static final int MOST_CREDIT = 1024 * 1024;

    /** Well under the broker's default stall limit, which would end the subscriptions that wait and not the culprits. */
    private static final int HOARDING_LIMIT_SECONDS = 10;

    private final ControlWriter control;
    private final Intake intake;
    private final int mostCredit;
    private final Int2ObjectHashMap<Account> accounts = new Int2ObjectHashMap<>();
    private final List<Account> arrivals = new ArrayList<>();
    private final List<Account> owing = new ArrayList<>();
    private @Nullable Account latest;
    private int lastId;

    /** What all subscriptions together may still get beyond their first credit. */
    private long spareCredit;

    /** What one subscription has been sent, and how much of it has been given back to the pools and the broker. */
    static final class Account {
        final int id;
        final Delivery delivery;
        private volatile int credit = FIRST_CREDIT;
        private long receivedSmall;
        private long receivedLarge;
        private long settledSmall;
        private long settledLarge;
        private long settledAtTick;
        private long hoardingNs;
        private boolean open = true;
        private boolean hasArrivals;
        private boolean isOwing;

        private Account(int id, Delivery delivery) {
            this.id = id;
            this.delivery = delivery;
        }

        /** How much the subscriber takes before the broker is told at once, and not at the next tick. Needs no lock. */
        int settleThreshold() {
            return credit / 4;
        }
    }

    Inbox(ControlWriter control, Intake intake) {
        this.control = control;
        this.intake = intake;
        mostCredit = (int) Math.min(MOST_CREDIT, intake.small().limit() / 16);
        spareCredit = intake.small().limit() / 2;
    }

    Account open(Delivery delivery, byte[] pattern) {
        do {
            lastId++;
        } while (accounts.containsKey(lastId));
        var account = new Account(lastId, delivery);
        accounts.put(account.id, account);
        control.subscribe(account.id, account.credit, pattern);
        return account;
    }

    /** Ends the subscription, and gives back the memory of the messages that will now never be taken. */
    void cancel(Account account) {
        unsubscribe(account);
        giveBack(account, account.receivedSmall, account.receivedLarge);
    }

    /** Turns what the subscriber has taken into credit. */
    void settle(Account account) {
        long bytes = giveBack(account, account.delivery.takenSmall(), account.delivery.takenLarge());
        if (bytes > 0 && account.open) {
            control.credit(account.id, Math.toIntExact(bytes) + widen(account));
        }
    }

    /**
     * Settles small amounts too, which is how the broker sees that a slow subscriber makes progress. Ends subscriptions
     * that keep memory and take nothing while others wait for it.
     */
    void tick(long elapsedNs) {
        boolean smallIsShort = intake.small().pollRefused();
        boolean largeIsShort = intake.large().pollRefused();
        owing.removeIf(account -> {
            settle(account);
            boolean inTheWay = smallIsShort || (largeIsShort && account.settledLarge < account.receivedLarge);
            account.hoardingNs =
                    inTheWay && account.settledSmall == account.settledAtTick ? account.hoardingNs + elapsedNs : 0;
            account.settledAtTick = account.settledSmall;
            if (account.hoardingNs >= TimeUnit.SECONDS.toNanos(HOARDING_LIMIT_SECONDS)) {
                cancel(account);
                account.delivery.abort(new WeftException(
                        Reason.STALLED,
                        "The subscription took no message for %d s while it kept memory that the client's others needed, and was ended. Make the subscriber keep up, or raise the client's memory budget."
                                .formatted(HOARDING_LIMIT_SECONDS)));
            }
            account.isOwing = account.settledSmall < account.receivedSmall;
            return !account.isOwing;
        });
    }

    /** A message for an unknown subscription was on its way when that was cancelled. */
    void onMessage(MessageView message, byte @Nullable [] largePayload) {
        Account account = latest;
        if (account == null || account.id != message.subscriptionId()) {
            account = accounts.get(message.subscriptionId());
            latest = account;
            if (account == null) {
                return;
            }
        }
        account.delivery.add(message, largePayload);
        intake.small().take(message.cost());
        account.receivedSmall += message.cost();
        if (largePayload != null) {
            intake.large().take(largePayload.length);
            account.receivedLarge += largePayload.length;
        }
        if (!account.hasArrivals) {
            account.hasArrivals = true;
            arrivals.add(account);
        }
    }

    /** Wakes each subscription that got messages in this cycle, once. */
    void signalArrivals() {
        for (int i = 0; i < arrivals.size(); i++) {
            Account account = arrivals.get(i);
            account.hasArrivals = false;
            account.delivery.signal();
            if (!account.isOwing) {
                account.isOwing = true;
                owing.add(account);
            }
        }
        arrivals.clear();
    }

    void onSubscribed(int id) {
        Account account = accounts.get(id);
        if (account != null) {
            account.delivery.onActive();
        }
    }

    void onNotice(int id, Trouble trouble, String detail) {
        Account account = accounts.get(id);
        if (account == null) {
            return;
        }
        if (trouble == Trouble.GAP && account.delivery.outlivesGaps()) {
            account.delivery.addGap(new WeftException(Reason.GAP, detail));
            return;
        }
        unsubscribe(account);
        account.delivery.fail(
                switch (trouble) {
                    case GAP -> new WeftException(Reason.GAP, detail + " Subscribe again to carry on.");
                    case STALLED -> new WeftException(Reason.STALLED, detail);
                    default -> new WeftException(Reason.LIMIT, detail);
                });
    }

    void completeAll() {
        for (Account account : List.copyOf(accounts.values())) {
            cancel(account);
            account.delivery.complete();
        }
    }

    void failAll(WeftException cause) {
        for (Account account : List.copyOf(accounts.values())) {
            unsubscribe(account);
            account.delivery.fail(new WeftException(cause.reason(), cause.getMessage(), cause.getCause()));
        }
    }

    /** Doubles the credit of a subscription that is quick, and returns by how much. */
    private int widen(Account account) {
        int credit = account.credit;
        if (account.settledSmall - account.settledAtTick < credit || 2 * credit > mostCredit || credit > spareCredit) {
            return 0;
        }
        spareCredit -= credit;
        account.credit = 2 * credit;
        return credit;
    }

    private void unsubscribe(Account account) {
        if (account.open) {
            account.open = false;
            spareCredit += account.credit - FIRST_CREDIT;
            latest = null;
            accounts.remove(account.id);
            control.unsubscribe(account.id);
        }
    }

    /** Frees memory up to these running totals, and returns how much that was. */
    private long giveBack(Account account, long smallTotal, long largeTotal) {
        long small = Math.max(0, smallTotal - account.settledSmall);
        long large = Math.max(0, largeTotal - account.settledLarge);
        account.settledSmall += small;
        account.settledLarge += large;
        intake.small().give(small);
        intake.large().give(large);
        return small + large;
    }
}
