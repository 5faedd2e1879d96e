package dev.weft.client.internal.subscribe;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.loop.EventLoop;
import dev.weft.client.internal.metrics.Meters;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The memory and credit for the messages of the client's subscriptions and streams of replies. Every method needs the client's lock.
 *
 * <p>A subscription's credit is a {@link Window}, which starts small. So the slow ones, which keep their whole credit's worth waiting, keep
 * little. The more subscriptions there are, the smaller it starts.
 */
public final class Inbox {
    private static final int LEAST_CREDIT = 2 * 1024;
    private static final int FIRST_CREDIT = 32 * 1024;
    private static final long LEAST_SHARED_CREDIT = 64L * FIRST_CREDIT;
    private static final int MOST_CREDIT = 1024 * 1024;

    /** Well under the broker's default stall limit, which would end the subscriptions that wait and not the culprits. */
    private static final int HOARDING_LIMIT_SECONDS = 10;

    final EventLoop loop;
    final @Nullable Meters meters;

    private final Intake intake;
    private final Window.Growth growth;
    private final List<Account> arrivals = new ArrayList<>();
    private final List<Account> owing = new ArrayList<>();

    private int accounts;

    /** What one subscription has been sent, and how much of it has been given back to the pools and the broker. */
    public static final class Account {
        public final Delivery delivery;

        /** Null once nothing more will come. */
        @Nullable
        Upstream upstream;

        private volatile @Nullable Window window;
        private long receivedSmall;
        private long receivedLarge;
        private long settledSmall;
        private long settledLarge;
        private long settledAtTick;
        private long untoldCredit;
        private long hoardingNs;
        private boolean hasArrivals;
        private boolean isOwing;

        Account(Delivery delivery) {
            this.delivery = delivery;
        }

        public boolean isOpen() {
            return upstream != null;
        }

        /** The credit to give a new sender. It is negative after a backlog has been taken over. */
        public int firstCredit() {
            untoldCredit = 0;
            return (int) Math.max(
                    Integer.MIN_VALUE, credit() - (receivedSmall - settledSmall) - (receivedLarge - settledLarge));
        }

        /** How much the subscriber takes before the broker is told at once, and not at the next tick. Needs no lock. */
        int settleThreshold() {
            int credit = credit();
            return credit > 4 * LEAST_CREDIT ? credit / 4 : credit / 4 * 3;
        }

        private int credit() {
            Window open = window;
            return open == null ? FIRST_CREDIT : open.size();
        }
    }

    public Inbox(EventLoop loop, @Nullable Meters meters, Intake intake) {
        this.loop = loop;
        this.meters = meters;
        this.intake = intake;
        long limit = intake.small().limit();
        growth = new Window.Growth((int) Math.min(MOST_CREDIT, limit / 16), new MemoryPool(limit / 4));
    }

    /** Messages will now come from there. */
    public void open(Account account, Upstream upstream) {
        long share = Math.max(LEAST_SHARED_CREDIT, intake.small().limit() / 16) / ++accounts;
        account.window =
                new Window((int) Math.max(LEAST_CREDIT, Math.min(FIRST_CREDIT, share)), growth, loop.clock.nanoTime());
        account.upstream = upstream;
    }

    /** Ends the subscription, and gives back the memory of the messages that will now never be taken. */
    void cancel(Account account) {
        if (account.upstream != null) {
            account.upstream.cancel();
        }
        close(account);
        giveBack(account, account.receivedSmall, account.receivedLarge);
    }

    /** Turns what the subscriber has taken into credit. */
    void settle(Account account) {
        long bytes = giveBack(account, account.delivery.emitter.takenSmall, account.delivery.emitter.takenLarge);
        account.untoldCredit += bytes;

        boolean isBehind = account.settledSmall < account.receivedSmall;
        Window window = account.window;
        if (bytes > 0 && window != null && account.upstream != null) {
            account.untoldCredit += window.onTaken(bytes, isBehind, loop.clock.nanoTime());
        }
        // With nothing waiting and little to give back, the sender has credit left.
        if (account.untoldCredit > 0
                && (isBehind || account.untoldCredit >= account.settleThreshold())
                && account.upstream != null) {
            int credit = Math.toIntExact(account.untoldCredit);
            account.untoldCredit = 0;
            account.upstream.onCredit(credit);
        }
    }

    /**
     * Settles small amounts too, which is how the broker sees that a slow subscriber makes progress. Ends subscriptions
     * that keep memory and take nothing while others wait for it.
     */
    public void tick(long elapsedNs) {
        boolean smallIsShort = intake.small().pollRefused();
        boolean largeIsShort = intake.large().pollRefused();
        owing.removeIf(account -> {
            settle(account);
            if (account.upstream != null) {
                account.upstream.onTick();
            }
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

    public void onMessage(Account account, String subject, MessageView message, byte @Nullable [] largePayload) {
        account.delivery.add(subject, message, largePayload);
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
    public void signalArrivals() {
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

    /** Nothing more will come, but what has come can still be taken. */
    public void close(Account account) {
        if (account.upstream != null) {
            account.upstream = null;
            accounts--;
            Objects.requireNonNull(account.window).close();
        }
    }

    /** Whether there is room for the backlog that a move may bring. */
    public boolean isHalfEmpty() {
        return intake.small().used() <= intake.small().limit() / 2
                && intake.large().used() <= intake.large().limit() / 2;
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
