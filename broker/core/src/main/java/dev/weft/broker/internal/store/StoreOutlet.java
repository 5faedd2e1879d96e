package dev.weft.broker.internal.store;

import dev.weft.broker.internal.flow.PublisherCredit;
import dev.weft.broker.internal.publisher.Publisher;
import dev.weft.broker.internal.routing.Route;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageNumber;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.SubjectTrie;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.store.Outlet;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The store as a publisher. It numbers nothing and sends nothing again, so the loss of its broker is a gap for those that it has fed. */
final class StoreOutlet implements Outlet {
    private static final String GAP =
            "Durable messages are missing, because the subscription was behind when their stream dropped them or stopped.";
    private static final Slice EMPTY = Slice.of(new byte[0]);

    final PublisherCredit credit;

    private final StoreEndpoint store;
    private final StoreEndpoint.Services services;
    private final SubjectTrie<Hold> holds = new SubjectTrie<>();
    private final Long2ObjectHashMap<Hold> holdsById = new Long2ObjectHashMap<>();
    private final List<Hold> matched = new ArrayList<>();
    private final Consumer<Hold> matcher = matched::add;
    private final Set<Runnable> waiting = new LinkedHashSet<>();

    private OwnPublisher publisher;
    private boolean isFreer;
    private boolean hasPublished;

    private static final class Hold extends SubjectTrie.Value {
        final byte[] pattern;
        long permit;

        Hold(byte[] pattern) {
            this.pattern = pattern;
        }
    }

    private static final class OwnPublisher extends Publisher {
        boolean hasGone;

        OwnPublisher(long id) {
            super(MessageNumber.publisherOf(id, 0), new MemoryPool(0));
        }

        @Override
        public boolean hasGone() {
            return hasGone;
        }

        @Override
        public boolean isInDoubt() {
            return false;
        }

        @Override
        public Verdict admitResentJob(long groupId, long number) {
            return Verdict.LOST;
        }
    }

    private final class Credit extends PublisherCredit {
        Credit() {
            super(StoreEndpoint.NAME, false, services.budget().fromClients());
        }

        @Override
        protected void hold(long holdId, int permit, byte[] pattern) {
            Hold hold = holdsById.get(holdId);
            if (hold == null) {
                hold = new Hold(pattern);
                holdsById.put(holdId, hold);
                holds.add(pattern, hold);
            }
            hold.permit = permit;
            isFreer |= permit > 0;
        }

        @Override
        protected void release(long holdId) {
            Hold hold = Objects.requireNonNull(holdsById.remove(holdId));
            holds.remove(hold.pattern, hold);
            isFreer = true;
        }

        /** It hears of a hold before its next message, and so overshoots none. */
        @Override
        protected void slowStart(boolean on) {}

        @Override
        protected boolean lastSentTo(byte[] pattern) {
            return store.ingress().lastSentTo(pattern);
        }
    }

    StoreOutlet(StoreEndpoint store) {
        this.store = store;
        services = store.services;
        publisher = new OwnPublisher(store.id);
        credit = new Credit();
    }

    @Override
    public boolean mayPublish(byte[] subject) {
        matched.clear();
        if (!holdsById.isEmpty()) {
            holds.match(subject, subject.length, matcher);
            matched.removeIf(hold -> !StreamSubjects.isSameKind(hold.pattern, subject, subject.length));
        }
        for (int i = 0; i < matched.size(); i++) {
            if (matched.get(i).permit <= 0) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean tryPublish(byte[] subject, Slice message, Supplier<@Nullable Bytes> key) {
        Route route = services.table().routeOf(store, view(Kind.PUBLISH, subject, 0, EMPTY));
        if (!hasAudience(route)) {
            services.router().noteUnheard(route);
            return true;
        }
        if (!mayPublish(subject)) {
            return false;
        }
        MessageView view = view(Kind.PUBLISH, subject, hashOf(key.get()), message);
        return store.ingress().intake.hasRoomFor(message.length(), view.large() != null)
                && store.tryRoute(subject, view);
    }

    /** Returns false if the subject is held, and else charges the message to the permits of its holds. */
    boolean tryCharge(byte[] subject, MessageView message) {
        if (!mayPublish(subject)) {
            return false;
        }
        for (int i = 0; i < matched.size(); i++) {
            matched.get(i).permit -=
                    message.large() == null ? message.cost() : Math.max(Wire.MAX_COST, message.totalBytes());
        }
        return true;
    }

    @Override
    public void whenFreer(Runnable action) {
        waiting.add(action);
    }

    @Override
    public void reportGap(byte[] subject) {
        store.route(view(Kind.GAP, subject, 0, EMPTY));
    }

    @Override
    public void reportGapToAll() {
        OwnPublisher former = publisher;
        services.subscriptions().reportGap(each -> each.isFedBy(former::equals), GAP);
        services.groups().reportGapIfVacant(former::equals);
        retire(true);
        publisher = new OwnPublisher(former.id + 2);
    }

    Publisher onSentTo(Route route) {
        route.onSentBy(publisher);
        hasPublished = true;
        return publisher;
    }

    int doWork() {
        if (!isFreer || waiting.isEmpty()) {
            isFreer = false;
            return 0;
        }
        isFreer = false;
        List<Runnable> woken = List.copyOf(waiting);
        waiting.clear();
        woken.forEach(Runnable::run);
        return 1;
    }

    /** Nobody says when memory has become free. */
    void tick() {
        isFreer = true;
        if (hasPublished) {
            hasPublished = false;
            services.groups().announceBacklogs(publisher);
        }
    }

    void close() {
        retire(false);
        services.holds().forget(credit);
    }

    private void retire(boolean isLossy) {
        OwnPublisher former = publisher;
        former.hasGone = true;
        services.groups().onUnretained(former);
        services.mesh()
                .tell(peer -> peer.sendQueue.fence(() -> peer.recovery().departure(former.id, isLossy, false, 0)));
    }

    private MessageView view(Kind kind, byte[] subject, int keyHash, Slice body) {
        return store.builder.build(
                kind, subject, publisher.id, 0, kind == Kind.PUBLISH ? MessageNumber.STORED : 0, keyHash, body);
    }

    private static boolean hasAudience(Route route) {
        for (int i = 0; i < route.interests.size(); i++) {
            if (!route.interests.get(i).captures) {
                return true;
            }
        }
        return !route.groups.isEmpty();
    }

    private static int hashOf(@Nullable Bytes key) {
        return key == null ? 0 : Envelope.keyHash(key.array(), key.offset(), key.length());
    }
}
